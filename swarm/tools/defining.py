"""Puts the helper definitions of an agent's code on the board."""

from lean_project import reading
from lean_project.document import BadStatement
from lean_project.reading import Part
from swarm.agents.showing import lean_message
from swarm.tools.submission import Submission
from swarm.tools.toolbox import Refusal

KEYWORDS = ("def", "abbrev", "inductive", "structure")
MOST_DEFINITIONS = 200  # in one file
MOST_VERSIONS = 50  # of one name


async def add_definitions(submission: Submission, code: str, parts: list[Part]) -> list[Part]:
    """Gives the parts again. A definition never changes, since lemmas rest on it, so a new version gets a new name."""
    board, target = submission.board, submission.target
    known = board.document.definitions.by_name
    names: dict[str, str] = {}
    for index, given in enumerate(parts):
        if given.kind != "definition" or (given.known and given.name not in known):  # a copy of the file's own
            continue
        if (keyword := given.script.split()[0]) not in KEYWORDS:
            submission.remarks.append(f"Ignored: no `{keyword}` can be added, only {', '.join(KEYWORDS)} and theorem.")
            continue
        if len(known) >= MOST_DEFINITIONS:
            raise Refusal(f"This file has its limit of {MOST_DEFINITIONS} helper definitions.")
        for version in range(2, MOST_VERSIONS + 2):
            try:
                if await board.define(parts[index].name, parts[index].script, near=target, by=submission.desk.name):
                    break
            except BadStatement as error:
                submission.frontier.failed(target, f"{submission.desk.name}: an error in the definition {given.name}")
                reason = lean_message(str(error))
                raise Refusal(f"Lean refuses `{given.name}`, so no proof was checked. {reason}") from error
            names[given.name] = f"{given.name}_{version}"
            renamed = await reading.rename(board.document, target.goal, code, names)
            parts = (await reading.read(board.document, target.goal, renamed)).parts
        else:
            raise Refusal(f"`{given.name}` has had {MOST_VERSIONS} versions. Give it another name.")
        was = f", as `{given.name}` means something else here. Use that name" if given.name in names else ""
        submission.remarks.append(f"Defined `{parts[index].name}`{was}.")
    return parts
