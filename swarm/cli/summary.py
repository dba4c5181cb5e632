"""The lines that end a run."""

import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from swarm.results import FileResult, GoalResult, RunResult

MARKS = {"proved": "✓", "conditional": "~", "refuted": "✗", "open": "?"}
STEPS_SHOWN = 6


def report(result: RunResult) -> Iterator[str]:
    for file in result.files:
        for goal in file.goals:
            yield _headline(file, goal)
            yield from (indent(detail, "    ") for detail in _details(goal))
        if file.written:
            yield f"Wrote {file.written}"
    if not any(file.goals or file.errors for file in result.files) and not result.stopped:
        where = result.files[0].path if len(result.files) == 1 else f"the {len(result.files)} files"
        yield f"No `sorry` in {where}: there is nothing to prove."
    yield from _totals(result)


def table(result: RunResult) -> Iterator[str]:
    folders: dict[Path, list[FileResult]] = {}
    for file in result.files:
        folders.setdefault(Path(file.path).parent, []).append(file)
        yield from (_headline(file, goal) for goal in file.goals)
    for folder, files in folders.items():
        solved = [file.seconds for file in files if file.goals and file.is_complete]
        median = f", median {statistics.median(solved):.1f} s" if solved else ""
        yield f"{folder}: {len(solved)} of {len(files)} files proved{median}"
    yield from _totals(result)


def listing(result: RunResult) -> Iterator[str]:
    for file in result.files:
        for goal in file.goals:
            yield f"{file.path}:{goal.line} {goal.name}" + (f" ({goal.reason})" if goal.reason else "")
            yield from (indent(text, "    ") for text in goal.remaining)
    if not any(file.goals for file in result.files):
        yield "No `sorry` found."


def _headline(file: FileResult, goal: GoalResult) -> str:
    served = f", {goal.from_library} from the library" if goal.from_library else ""
    return f"{MARKS[goal.status]} {goal.status} {goal.name} ({file.path}:{goal.line}, {goal.seconds:.1f} s{served})"


def _details(goal: GoalResult) -> Iterator[str]:
    if goal.reason:
        yield goal.reason[:1].upper() + goal.reason[1:] if goal.reason.startswith(("it", "the ")) else goal.reason
    yield from (f"{helper}\n" for helper in goal.helpers)
    if goal.proof:
        yield goal.proof
    if goal.counterexample is not None:
        yield f"Counterexample: {goal.counterexample}"
    for text in goal.remaining:
        yield f"Stuck at:\n{indent(text, '  ')}"
    for lemma in goal.missing_lemmas:
        yield f"Would help, and passed its tests:\n{indent(lemma, '  ')}"
    if goal.status == "open" and goal.tried:
        steps = ", ".join(f"{step} ({count})" for step, count in list(goal.tried.items())[:STEPS_SHOWN] if step)
        yield f"Tried {sum(goal.tried.values())} times, mostly: {steps}"


def _totals(result: RunResult) -> Iterator[str]:
    counts = Counter(goal.status for file in result.files for goal in file.goals)
    if counts:
        others = "".join(
            f", {counts[status]} {status}" for status in ("conditional", "refuted", "open") if counts[status]
        )
        seconds = sum(file.seconds for file in result.files)
        yield f"{counts['proved']} of {counts.total()} proved{others} in {seconds:.1f} s (run {result.run})"
