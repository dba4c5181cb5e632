"""A training run: the score of each version, the gate's reasons, and what changed."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.widgets import Static

from tui.feed import Feed
from tui.palette import BAD, BUSY, GOOD, MUTED, TACTIC, highlighted
from tui.screens.base import RunScreen
from tui.versions import Training, Version
from tui.widgets.chart import Chart, Point, Progress
from tui.widgets.table import Table
from tui.words import first_lines, one_line

DECISIONS = {"start": ("●", TACTIC), "accepted": ("✓", GOOD), "rejected": ("✗", BAD), "judging": ("◐", BUSY)}
LONGEST_DIFF = 1000
NAME_WIDTH = 12


class TrainingScreen(RunScreen):
    AUTO_FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "mark", "Compare with this", tooltip="Show diffs from this version instead of from the parent"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.progress = Progress()
        self.chart = Chart("Score and interval")
        self.table = Table("Versions", "Version", "Parent", "Gate", "Score")
        self.explanation = Static()
        self.marked: str | None = None
        self._explained: object = None

    def body(self) -> ComposeResult:
        yield self.progress
        with Container(id="training"):
            yield self.chart
            with VerticalScroll(id="explanation") as panel:
                panel.border_title = "The gate's reasons, and the diff"
                yield self.explanation
            yield self.table

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in self.STEERING and super().check_action(action, parameters)  # Training reads no inbox.

    def draw(self) -> None:
        training = self.feed.state.training
        if progress := training.progress:
            elapsed = self.feed.now if self.feed.phase == "live" else None
            self.progress.show(
                progress.done, progress.total, elapsed, Text(one_line(progress.doing), MUTED), is_budget=True
            )
        self.chart.show(
            [
                Point(judged.score, judged.low, judged.high, *DECISIONS[version.decision], one_line(version.name, 7))
                for version in training.versions.values()
                if (judged := version.judged) and judged.score is not None
            ]
        )
        self.table.show({name: self._cells(version) for name, version in training.versions.items()})
        self._explain()

    def on_data_table_row_highlighted(self) -> None:
        self._explain()

    def action_mark(self) -> None:
        self.marked = None if self.marked == self.table.selected else self.table.selected
        self.draw()

    def _cells(self, version: Version) -> tuple[Text, ...]:
        mark, style = DECISIONS[version.decision]
        return (
            Text(one_line(version.name, NAME_WIDTH) + (" ◂" if version.name == self.marked else "")),
            Text(one_line(version.parent or "", NAME_WIDTH), MUTED),
            Text(f"{mark} {version.decision}", style),
            Text(version.score),
        )

    def _explain(self) -> None:
        training = self.feed.state.training
        facts = (training, training.revision, self.table.selected, self.marked)
        if facts != self._explained:
            self._explained = facts
            version = training.versions.get(self.table.selected or "")
            base = training.versions.get(self.marked or "")
            self.explanation.update(Text("\n").join(_explanation(training, version, base)) if version else "")


def _explanation(training: Training, version: Version, base: Version | None) -> Iterator[Text]:
    mark, style = DECISIONS[version.decision]
    yield Text.assemble((f"{mark} {one_line(version.name)} {version.decision}", f"bold {style}"), "  ", version.score)
    if version.proposed and (summary := ": ".join(filter(None, (version.proposed.method, version.proposed.summary)))):
        yield Text(first_lines(summary, 10), MUTED)
    for reason in version.judged.reasons if version.judged else ():
        yield Text("• " + first_lines(reason, 10))
    if source := base.name if base else version.parent:
        yield Text(f"\nFrom {one_line(source)} to {one_line(version.name)}", f"bold {MUTED}")
        yield highlighted(training.difference(version, base) or "No change.", "diff", LONGEST_DIFF)
