"""A training's settings and result, and the card that travels with the adapter."""

import msgspec

from adapters.budget import Budget, Cost
from adapters.gate import Decision
from adapters.paired import Gain


class Settings(msgspec.Struct, frozen=True):
    """Whatever decides the result. A training resumes only with the same."""

    method: str = "gsqd"
    options: dict[str, str] = {}  # over the method's defaults, each a TOML value
    gate: str = "significant"
    seed: int = 0
    budget: Budget = Budget()
    blind: bool = False  # the method sees no verdicts on training tasks
    domain: dict[str, str] = {}  # the actor's and the teacher's settings
    start: str = ""  # this digest and the next are filled in by the trainer
    tasks: str = ""

    def differences(self, other: "Settings") -> list[str]:
        names = {"start": "the starting adapter", "tasks": "the tasks"}
        fields = [name for name in self.__struct_fields__ if getattr(self, name) != getattr(other, name)]
        keys = [key for key in self.domain | other.domain if self.domain.get(key) != other.domain.get(key)]
        return [names.get(name, name) for name in fields if name != "domain"] + keys


class Point(msgspec.Struct, frozen=True):
    """A version that the method kept, with the score that it was kept on."""

    version: int
    score: float
    rollouts: int
    seconds: float


class Part(msgspec.Struct, frozen=True):
    tasks: int
    families: tuple[str, ...]

    def __str__(self) -> str:
        names = [family.rpartition("/")[2] for family in self.families]
        return f"{self.tasks} tasks ({', '.join(names if len(names) <= 12 else [*names[:12], '…'])})"


class Report(msgspec.Struct, frozen=True):
    settings: Settings
    decision: Decision
    stopped: str  # why the search ended
    version: int
    digest: str
    candidates: int
    splits: dict[str, Part]
    validation: Gain | None
    test: Gain | None
    stream: float | None  # the mean score of first answers, for a method that learns as it goes
    curve: tuple[Point, ...]
    spent: Cost
    seconds: float
    notes: tuple[str, ...]

    def summary(self) -> list[str]:
        verdict = "Accepted" if self.decision.accepted else "Unchanged"
        lines = [f"{verdict}: {self.decision.reason}."]
        lines += [f"{name}: {gain}" for name, gain in (("Validation", self.validation), ("Test", self.test)) if gain]
        if self.stream is not None:
            lines.append(f"Stream: {self.stream:.0%} of first answers")
        lines.append(f"Search: {self.candidates} candidates; {self.stopped}")
        return [*lines, f"Spent: {describe_cost(self.spent, self.seconds)}", *(f"Note: {note}" for note in self.notes)]


def describe_cost(cost: Cost, seconds: float | None = None) -> str:
    parts = [*([] if seconds is None else [f"{seconds:.0f} s"]), f"{cost.rollouts:,} rollouts"]
    parts += [f"{amount:,} {unit}" for amount, unit in ((cost.work, "work"), (cost.tokens, "tokens")) if amount]
    if cost.tokens:
        parts.append("price unknown" if cost.unpriced else f"${cost.dollars:.2f}")
    return ", ".join(parts)


def card(name: str, report: Report, command: str) -> str:
    """Names families and gives figures; holds no task's text."""
    settings = report.settings
    data = [f"- {split}: {part}" for split, part in report.splits.items()]
    lines = [
        f"# {name}, version {report.version}",
        f"\nDigest `{report.digest[:16]}`, trained from `{settings.start[:16]}` by `{settings.method}`",
        f"with seed {settings.seed} and the gate `{settings.gate}`.",
        "\n## Command\n",
        *(f"    {line}" for line in command.splitlines()),
        "\n## Data\n",
        *data,
        "\n## Figures\n",
        *(f"- {line}" for line in report.summary()),
    ]
    return "\n".join(lines) + "\n"
