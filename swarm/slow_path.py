"""One file, start to end, when our Lean programs do not compile with its toolchain."""

import anyio

from lean_project.errors import BadInput
from lean_project.lake import setup_file
from lean_project.plain.command import check, errors
from lean_project.plain.holes import PlainHole, find_holes
from lean_project.plain.prover import TACTICS, closed_by, compiling, filled, fills_as_edits, resting_on_standard_axioms
from lean_project.source import Source, unified_diff
from lean_project.tasks import background
from swarm.results import FileResult, GoalResult
from swarm.run import Run
from swarm.selection import Target, is_called

SEARCH_SECONDS = 300  # when the user sets no time-out


async def solve_slowly(run: Run, target: Target, source: Source) -> tuple[FileResult, Source]:
    """Gives the new text, and writes nothing."""
    setup, text, theorems = await setup_file(target.path, run.report), source.text, run.settings.theorems
    with anyio.fail_after(run.settings.timeout):
        known = errors(await check(setup, text))
    problems = [f"{target.path}:{line}: error: {message}" for line, message in sorted(known)]
    holes = await find_holes(setup, text)
    if problems and not holes:
        raise BadInput(problems[0])
    holes = [hole for hole in holes if not theorems or any(is_called(hole.name, name) for name in theorems)]
    holes = [hole for hole in holes if not target.lines or hole.line in target.lines]
    if target.lines and not holes:
        raise BadInput(f"{target.path}:{target.lines[0]}: there is no `sorry` on this line")

    fills: dict[PlainHole, str] = {}

    async def search() -> None:
        with anyio.move_on_after(run.settings.timeout or SEARCH_SECONDS):
            for tactic in TACTICS:
                if left := [hole for hole in holes if hole not in fills and not hole.is_data]:
                    fills.update(dict.fromkeys(await closed_by(setup, text, left, tactic), tactic))
        tasks.cancel_scope.cancel()

    async with background() as tasks:
        tasks.start_soon(search)
        await run.stop.wait()
    kept = await compiling(setup, text, fills, known)
    clean = await resting_on_standard_axioms(setup, filled(text, kept), {hole.declaration for hole in kept})
    solved = source.with_edits(fills_as_edits(kept))
    goals = [_result(hole, kept.get(hole), hole.declaration in clean) for hole in holes]
    diff = unified_diff(target.path, source, solved)
    return FileResult(path=str(target.path), seconds=0, goals=goals, errors=problems, diff=diff), solved


def _result(hole: PlainHole, proof: str | None, is_clean: bool) -> GoalResult:
    result = GoalResult(name=hole.name, line=hole.line, status="open", proof=proof)
    if proof is None:
        result.remaining = [hole.goal]
        result.reason = "it stands for data, not a proof" if hole.is_data else "only the slow path could be tried"
    elif is_clean:
        result.status = "proved"
    else:
        result.status, result.reason = "conditional", "`#print axioms` does not show it to rest on the standard axioms"
    return result
