"""Whether a solution proves what the original states."""

import os
from collections.abc import Iterable
from pathlib import Path

import anyio

from lean_project import child
from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.lake import project_root, setup_file
from lean_project.source import Source
from lean_project.verdict import Verdict, open_judge

DEFAULT_TIMEOUT = 600.0


def verify(
    original: str | os.PathLike[str],
    solution: str | os.PathLike[str],
    *,
    allowed_axioms: Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    report: Report = lambda message: None,
) -> Verdict:
    """Judge the file `solution` against `original`: a file, a git revision of `solution`, or `REVISION:PATH`."""
    return anyio.run(_verify, os.fspath(original), Path(solution), allowed_axioms, timeout, report)


async def _verify(original: str, solution: Path, allowed: Iterable[str], timeout: float, report: Report) -> Verdict:
    solution_text = _read(solution)
    if Path(original).exists() and not Path(original).is_dir():  # a branch may be named like a folder
        place = Path(original)
        original_text = _read(place)
    else:
        place = solution
        original_text = await _from_git(original, solution)
    # Both are elaborated as one module, so that their options and private names agree.
    setup = await setup_file(place if project_root(place) else solution, report)
    async with open_judge(setup, original_text, report, allowed) as judge:
        with anyio.move_on_after(timeout):
            return await judge.check(solution_text)
    return Verdict((f"there was no verdict within {timeout:g} seconds",))


async def _from_git(revision: str, solution: Path) -> str:
    name = revision if ":" in revision else f"{revision}:./{solution.name}"
    shown = await child.run(["git", "cat-file", "blob", "--end-of-options", name], cwd=solution.parent)
    if shown.status != 0:
        raise BadInput(f"{revision} is neither a file nor a git revision that has {solution.name} ({shown.output})")
    return Source(shown.stdout.encode()).text.decode()


def _read(path: Path) -> str:
    """Unlike `Source.read`, takes any name and an empty file: that is a wrong solution, not bad input."""
    try:
        return Source(path.read_bytes()).text.decode()
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"cannot read {path}: {error}") from None
