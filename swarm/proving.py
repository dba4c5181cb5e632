"""Proves one file, and writes what the verdict passes."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from lean_project.build import BuildFailure
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.source import Source, check_writable, write_atomically
from lemma_store import events
from swarm.preview import Postponed
from swarm.results import FileResult, GoalResult
from swarm.run import Run
from swarm.selection import Target
from swarm.workbench import open_workbench

PLACINGS = 3  # for a file that the user keeps saving
REPLAY_SECONDS = 15
FAILURE_LINES = 4


async def prove_file(run: Run, target: Target, filled: Sequence[GoalResult] = ()) -> FileResult:
    """A file that cannot be worked on gives a result with a `failure`. `filled` were written before a resume.

    A preview that leaves something to do raises `Postponed`.
    """
    started = time.monotonic() - (run.head_start.seconds if run.head_start else 0)
    try:
        result = await _prove_and_write(run, target, filled, started)
    except BadInput as error:
        result = FileResult(path=str(target.path), seconds=0, errors=[str(error)], failure="bad input")
    except TimeoutError:
        message = f"{target.path}: Lean did not get through the file in {run.settings.timeout:g} s; raise --timeout"
        result = FileResult(path=str(target.path), seconds=0, errors=[message])
    except (EnvironmentFailure, OSError) as error:
        result = FileResult(path=str(target.path), seconds=0, errors=[f"{target.path}: {error}"], failure="environment")
    if run.preview and not run.preview.may_finish:
        raise Postponed  # what went wrong may be over when its imports are finished
    if run.failure:
        result.errors.append(str(run.failure))
        result.failure = "bad input" if isinstance(run.failure, BadInput) else "environment"
    result.seconds = round(time.monotonic() - started, 3)
    record_goals(run, result)
    run.record(events.FileFinished(result.path, result.seconds))
    return result


def record_goals(run: Run, result: FileResult) -> None:
    for goal in result.goals:
        proof = "\n\n".join([*goal.helpers, goal.proof or ""])
        run.record(events.GoalFinished(result.path, goal.node, goal.name, goal.line, goal.status, goal.seconds, proof))


async def _prove_and_write(run: Run, target: Target, filled: Sequence[GoalResult], started: float) -> FileResult:
    settings = run.settings
    destination = Path(settings.output) if settings.output else target.path
    is_in_place = destination.resolve() == target.path.resolve()
    patch: FileResult | None = None
    if not settings.repair and target.can_be_skipped():
        return FileResult(path=str(target.path), seconds=0)
    for _ in range(PLACINGS):
        try:
            source = target.source or Source.read(target.path)
            result, solved, overhead = await _solve(run, target, source, destination, is_in_place)
        except (BadInput, EnvironmentFailure, TimeoutError):
            if patch is None:
                raise
            break
        result.goals, result.seconds = [*filled, *result.goals], round(time.monotonic() - started, 3)
        digests = {str(target.path): source.digest}
        writes = settings.write and not (is_in_place and solved.raw == source.raw)
        if writes or filled:
            result.written = str(destination)
            digests[str(target.path if is_in_place else destination)] = solved.digest
        run.record(events.FileJudged(result.path, msgspec.json.encode(result).decode(), digests, run.stop.is_set()))
        try:
            if not writes or write_atomically(destination, solved.raw, expected=source.raw if is_in_place else None):
                return result
        except OSError as error:  # the result still shows the proofs
            result.errors.append(f"{destination} could not be written ({error.strerror}), and is as it was")
            result.written, result.failure = None, "environment"
            return result
        patch = result
        if run.stop.is_set():
            break
        # The library has every proof by now, so placing them in the new text is a replay.
        run.report(f"{target.path} changed during the run; placing the proofs again")
        timeout = REPLAY_SECONDS + 2 * overhead
        names = tuple(goal.name for goal in result.goals) if target.lines else settings.theorems
        run = replace(run, settings=msgspec.structs.replace(settings, timeout=timeout, theorems=names))
        run.preview = run.head_start = None
        target = replace(target, lines=())
    assert patch
    return leave_patch(target.path, patch)


async def _solve(
    run: Run, target: Target, source: Source, destination: Path, is_in_place: bool
) -> tuple[FileResult, Source, float]:
    """The result, the new text, and the seconds that went into anything but search."""
    started = time.monotonic()
    try:
        if run.settings.repair:
            from swarm.repair.rounds import repair

            if repaired := await repair(run, target, source, destination if run.settings.write else None):
                result, _, overhead = repaired
                if run.preview and any(goal.status == "open" for goal in result.goals):
                    has_results = any(goal.status != "open" for goal in result.goals)
                    raise Postponed(time.monotonic() - started - overhead, has_results)
                return repaired
        async with open_workbench(run, target, source) as bench:
            if run.settings.write and (bench.roots or not is_in_place):
                check_writable(destination)
            await bench.search()
            done = bench.done() if run.preview else []
            if is_due := not run.preview or (run.preview.may_finish and all(done)):
                result, solved = await bench.finish()
        if not is_due:  # outside the block, so that the library is brought up to date
            raise Postponed(time.monotonic() - bench.opened, any(done))
        return result, solved, time.monotonic() - bench.searched + bench.opened - bench.started
    except BuildFailure as failure:
        from swarm.slow_path import solve_slowly

        if run.preview and not run.preview.may_finish:
            raise Postponed from failure
        cause = "\n".join(str(failure).splitlines()[:FAILURE_LINES])
        run.report(
            f"{cause}\nTaking the slow path: a few tactics, with plain `lean`. `swarm doctor --install` says more."
        )
    if run.settings.write:
        check_writable(destination)
    result, solved = await solve_slowly(run, target, source)
    return result, solved, time.monotonic() - started


def leave_patch(path: Path, result: FileResult) -> FileResult:
    places = (path.with_name(f"{path.name}.swarm{number or ''}.patch") for number in range(1000))
    place = next(place for place in places if not place.exists())
    write_atomically(place, result.diff.encode())
    result.written = str(place)
    result.errors.append(f"{path} changed during the run and was left alone; the proofs are in {place}")
    return result
