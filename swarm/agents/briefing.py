"""What an agent is shown of the file, the plan and its own goal."""

from swarm.agents.desk import Desk
from swarm.agents.frontier import Frontier
from swarm.agents.showing import clipped, headline, in_full, label, one_line, verdict
from swarm.plan import Node

SOURCE_CHARACTERS = 24_000
HEAD_CHARACTERS = 1_500  # of a long file: its imports and `open`s
PLAN_LINES = 60
LEMMAS = 25
FAILURES = 3


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def listed(title: str, items: list[str]) -> str:
    return "\n".join([title, *(f"- {item}" for item in items)]) if items else ""


def source(frontier: Frontier, stop: int, limit: int = SOURCE_CHARACTERS) -> str:
    """The file up to a byte offset, comments and all."""
    text = frontier.board.document.source.text[:stop].decode()
    if len(text) <= limit:
        return text.rstrip()
    head, tail = text[:HEAD_CHARACTERS].rpartition("\n")[0], text[-limit:].partition("\n")[2]
    return f"{head}\n\n-- (lines left out here; `pull` shows any definition)\n\n{tail.rstrip()}"


def setting(desk: Desk, node: Node, limit: int = SOURCE_CHARACTERS) -> str:
    frontier = desk.team.frontier(node)
    text = frontier.board.document.source.text
    line_end = text.find(b"\n", node.hole.command.stop)  # a comment after the `sorry` is often a hint
    code = source(frontier, line_end if line_end >= 0 else len(text), limit)
    return f"{frontier.board.plan.file}, up to the `sorry` on line {node.hole.line}:\n```lean\n{code}\n```"


def outline(desk: Desk, frontier: Frontier) -> str:
    lines = []
    for node, depth in frontier.walk():
        holders = ", ".join("you" if name == desk.name else name for name in desk.team.holders(node))
        status = "sketched" if frontier.parts(node) else f"held by {holders}" if holders else "free"
        lines.append(
            f"{'  ' * min(depth, 8)}{headline(node)} [{' '.join([status, frontier.difficulty(node)]).strip()}]"
        )
    more = [f"(and {len(lines) - PLAN_LINES} more)"] if len(lines) > PLAN_LINES else []
    done = [f"{label(hole)} {state(frontier, hole)}" for hole in frontier.holes if frontier.is_done(hole)]
    return "\n".join([*done[-PLAN_LINES:], *lines[:PLAN_LINES], *more])


def state(frontier: Frontier, node: Node) -> str:
    return "is done, but rests on another `sorry`" if node.is_open and frontier.is_done(node) else verdict(node)


def lemmas(frontier: Frontier, node: Node) -> str:
    visible = frontier.board.lemmas_for(node)
    proved = [headline(lemma) for lemma in visible if lemma.state == "proved"]
    false = [f"{headline(it)} {verdict(it)}" for it in visible if it.state == "refuted" and it in frontier.proposed]
    defined = frontier.board.document.definitions.by_name.values()
    return joined(
        listed("Helper definitions:", [it.source for it in defined if it.command.start <= node.hole.command.start]),
        listed("Proved lemmas, to cite by name:", proved[-LEMMAS:]),
        listed("Not to be used:", false[-LEMMAS:]),
    )


def notes(desk: Desk, node: Node) -> str:
    """What the user, the team and earlier owners have said."""
    said, hints = desk.team.channels.notes, desk.team.run.settings.hints
    return listed("Notes:", [*(f"the user: {hint}" for hint in hints), *said[None], *said[node.id]])


def history(desk: Desk, node: Node) -> str:
    failures = desk.team.frontier(node).failures[node]
    return joined(notes(desk, node), listed(f"The last of {len(failures)} failed checks:", failures[-FAILURES:]))


def details(desk: Desk, node: Node, limit: int = SOURCE_CHARACTERS) -> str:
    """The goal, and the first time also its file and lemmas. Later lemmas come as news."""
    first = [] if node.hole in desk.seen else [setting(desk, node, limit), lemmas(desk.team.frontier(node), node)]
    desk.seen.add(node.hole)
    return joined(*first, goal(desk, node))


def goal(desk: Desk, node: Node) -> str:
    frontier = desk.team.frontier(node)
    if frontier.is_done(node):
        return f"{in_full(node)}\nIt {state(frontier, node)}."
    others = ", ".join(name for name in desk.team.holders(node) if name != desk.name)
    company = f"It is also held by {others}: take another route, and `say` which." if others else ""
    parts = listed("It has a sketch, which still needs:", [headline(part) for part in frontier.parts(node)])
    broken = [f"A sketch that needed something false:\n{clipped(str(r.tactic), 2_000)}" for r in frontier.broken(node)]
    return joined(f"Goal {in_full(node)}", company, parts, *broken[-1:], history(desk, node))


def memory(desk: Desk) -> str:
    progress = [f"{status}: {one_line(subgoal)}" for subgoal, status in desk.progress.items()]
    return joined(listed("Facts that you tracked:", desk.beliefs), listed("Your progress:", progress))
