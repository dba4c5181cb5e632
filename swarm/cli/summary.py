"""The lines that end a run. All text from files and models goes through the ink."""

import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from swarm.cli.ink import Ink
from swarm.results import FileResult, GoalResult, RunResult
from tui.words import SYMBOLS

COLOURS = {"proved": "green", "conditional": "cyan", "refuted": "red", "open": "yellow"}
STEPS_SHOWN = 6


@dataclass(frozen=True)
class Summary:
    ink: Ink
    seconds: float = 0  # by the clock; the files' own times overlap
    shows_proofs: bool = True

    def report(self, result: RunResult) -> Iterator[str]:
        for file in result.files:
            for goal in file.goals:
                yield self._headline(file, goal)
                yield from (indent(detail, "    ") for detail in self._details(goal))
            if file.written:
                yield self.ink(f"Wrote {file.written}")
        if not any(file.goals or file.errors for file in result.files) and not result.stopped:
            where = result.files[0].path if len(result.files) == 1 else f"the {len(result.files)} files"
            yield self.ink(f"No `sorry` in {where}: there is nothing to prove.")
        yield from self._totals(result)

    def table(self, result: RunResult) -> Iterator[str]:
        folders: dict[Path, list[FileResult]] = {}
        for file in result.files:
            folders.setdefault(Path(file.path).parent, []).append(file)
        for folder, files in folders.items():
            for file in files:
                for goal in file.goals:
                    status = self.ink(f"{SYMBOLS[goal.status]} {goal.status:<11}", COLOURS[goal.status])
                    place = self.ink(f"{Path(file.path).name}:{goal.line}")
                    yield f"{status} {goal.seconds:5.1f} s  {place}  {self.ink(goal.name, dim=True)}"
            solved = [file.seconds for file in files if file.goals and file.is_complete]
            median = f", median {statistics.median(solved):.1f} s" if solved else ""
            yield self.ink(f"{folder}: {len(solved)} of {len(files)} files proved{median}", bold=True)
        yield from self._totals(result)

    def listing(self, result: RunResult) -> Iterator[str]:
        for file in result.files:
            for goal in file.goals:
                reason = f" ({goal.reason})" if goal.reason else ""
                yield self.ink(f"{file.path}:{goal.line} {goal.name}", bold=True) + self.ink(reason)
                yield from (indent(self.ink.code(text), "    ") for text in goal.remaining)
        if not any(file.goals for file in result.files):
            yield "No `sorry` found."

    def _headline(self, file: FileResult, goal: GoalResult) -> str:
        served = f", {goal.from_library} from the library" if goal.from_library else ""
        status = self.ink(f"{SYMBOLS[goal.status]} {goal.status}", COLOURS[goal.status], bold=True)
        facts = self.ink(f"({file.path}:{goal.line}, {goal.seconds:.1f} s{served})", dim=True)
        return f"{status} {self.ink(goal.name, bold=True)} {facts}"

    def _details(self, goal: GoalResult) -> Iterator[str]:
        ink = self.ink
        if reason := goal.reason:
            yield ink(reason[:1].upper() + reason[1:] if reason.startswith(("it", "the ")) else reason)
        if self.shows_proofs:
            yield from (f"{ink.code(helper)}\n" for helper in goal.helpers)
            if goal.proof:
                yield ink.code(goal.proof)
        if goal.counterexample is not None:
            yield f"Counterexample: {ink(goal.counterexample, 'red')}"
        for text in goal.remaining:
            yield f"Stuck at:\n{indent(ink.code(text), '  ')}"
        if goal.missing_lemmas:
            yield "Lemmas that would help, tested but not proved:"
            yield from (indent(ink.code(lemma), "  ") for lemma in goal.missing_lemmas)
        if goal.status == "open" and goal.tried:
            steps = ", ".join(f"{step} ({count})" for step, count in list(goal.tried.items())[:STEPS_SHOWN] if step)
            yield ink(f"Tried {sum(goal.tried.values())} times, mostly: {steps}", dim=True)

    def _totals(self, result: RunResult) -> Iterator[str]:
        counts = Counter(goal.status for file in result.files for goal in file.goals)
        if counts:
            others = "".join(
                f", {counts[status]} {status}" for status in ("conditional", "refuted", "open") if counts[status]
            )
            tally = self.ink(f"{counts['proved']} of {counts.total()} proved{others}", bold=True)
            yield f"{tally} in {self.seconds:.1f} s {self.ink(f'(run {result.run})', dim=True)}"
