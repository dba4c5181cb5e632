"""Scores with their intervals, and progress with the time left."""

import math
from dataclasses import dataclass

from rich.text import Text

from tui.palette import GOOD, MUTED
from tui.widgets.lines import Lines
from tui.words import duration

AXIS = 7
WIDEST_STEP = 8


@dataclass(frozen=True)
class Point:
    score: float
    low: float
    high: float
    mark: str = "●"
    style: str = GOOD
    label: str = ""


class Chart(Lines, can_focus=False):
    """One column for each point: a mark at the score, on a bar as tall as the interval."""

    def __init__(self, title: str) -> None:
        super().__init__("chart")
        self.border_title = title
        self.points: list[Point] = []

    def show(self, points: list[Point]) -> None:
        self.points = points
        self.redraw(self.size.height)

    def on_resize(self) -> None:
        self.redraw(self.size.height)

    def line(self, index: int) -> Text:
        if not self.points:
            return Text(" No scores yet." if index == 0 else "", MUTED)
        room, rows = max(self.width - AXIS - 1, 1), max(self.size.height - 1, 2)
        points = self.points[:: -math.ceil(len(self.points) / room)][::-1]
        step = min(room // len(points), WIDEST_STEP)
        if index >= rows:
            every = math.ceil((max(len(point.label) for point in points) + 1) / step)
            return Text(" " * AXIS + "".join(point.label.ljust(step * every) for point in points[::every]), MUTED)
        bottom = math.floor(min(point.low for point in points) * 10) / 10
        span = max(math.ceil(max(point.high for point in points) * 10) / 10 - bottom, 0.1)

        def row(score: float) -> int:
            return round((1 - (score - bottom) / span) * (rows - 1))

        labelled = index in (0, (rows - 1) // 2, rows - 1)
        value = bottom + span * (1 - index / (rows - 1))
        line = Text.assemble((f"{value:>5.0%}┤ " if labelled else "     │ ", MUTED))
        for point in points:
            top, end = row(point.high), row(point.low)
            if index == row(point.score):
                line.append(point.mark, f"bold {point.style}")
            else:
                line.append("┬" if index == top else "┴" if index == end else "│" if top < index < end else " ", MUTED)
            line.append(" " * (step - 1))
        return line


class Progress(Lines, can_focus=False):
    def __init__(self) -> None:
        super().__init__("progress")
        self._share = 0.0
        self._words = Text()

    def show(self, done: int, total: int, elapsed: float | None, remark: Text, is_budget: bool = False) -> None:
        """`elapsed` is None once the run is over, when no time is left to tell. A budget need not be used up."""
        self._share = min(done / total, 1) if total else 0
        self._words = Text.assemble((f" {self._share:.0%} of the budget" if is_budget else f" {done}/{total}", "bold"))
        if elapsed is not None and 0 < done < total:
            self._words.append(
                f"  {'up to' if is_budget else 'about'} {duration(elapsed / done * (total - done))} left"
            )
        self._words.append("  ").append_text(remark)
        self.redraw(1)

    def line(self, index: int) -> Text:
        track = self.width // 5
        filled = round(track * self._share)
        return Text.assemble((" " + "█" * filled, GOOD), ("░" * (track - filled), MUTED), self._words)
