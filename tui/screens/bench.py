"""A benchmark: its problems, the score so far and the time left."""

import math
from collections import Counter

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import DataTable

from tui.feed import Feed
from tui.palette import MUTED, STATUS_STYLES, symbol
from tui.screens.base import RunScreen
from tui.screens.proving import ProvingScreen
from tui.state import File
from tui.widgets.chart import Chart, Point, Progress
from tui.widgets.table import Table
from tui.words import duration, one_line, short_path, with_interval

Z_95 = 1.96


def share_with_interval(successes: int, trials: int) -> Point:
    """Wilson's 95% interval."""
    share, weight = successes / trials, Z_95**2 / trials
    middle = (share + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Point(share, max(middle - reach, 0), min(middle + reach, 1), label=str(trials))


class BenchScreen(RunScreen):
    AUTO_FOCUS = "Table"

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.progress = Progress()
        self.chart = Chart("Share proved so far, with its 95% interval")
        self.table = Table("Problems", "Problem", "Status", "Time", "Attempts")
        self.table.border_subtitle = "Enter shows the graph"

    def body(self) -> ComposeResult:
        yield self.progress
        with Container(id="scores"):
            yield from (self.table, self.chart)

    def draw(self) -> None:
        files = list(self.feed.state.files.values())
        finished = sorted((file for file in files if file.seconds is not None), key=lambda file: file.opened or 0)
        points, proved = [], 0
        for trials, file in enumerate(finished, 1):
            proved += file.status == "proved"
            points.append(share_with_interval(proved, trials))
        remark = Text()
        for status, number in Counter(file.status for file in finished).most_common():
            remark.append_text(symbol(status)).append(f" {number} {status}  ")
        if points:
            remark.append(with_interval(points[-1].score, points[-1].low, points[-1].high), "bold")
        self.progress.show(len(finished), len(files), self.feed.now if self.feed.phase == "live" else None, remark)
        self.chart.show(points)
        self.table.show({file.path: self._cells(file) for file in files})

    def on_data_table_row_selected(self, selected: DataTable.RowSelected) -> None:
        self.app.push_screen(ProvingScreen(self.feed, selected.row_key.value))

    def _cells(self, file: File) -> tuple[Text, ...]:
        name = Text(one_line(short_path(file.path), 44))
        if file.opened is None and file.seconds is None:
            return name, Text("· waiting", MUTED), Text(), Text()
        status, word = ("claimed", "running") if file.seconds is None else (file.status, file.status)
        if file.seconds is None and self.feed.over:
            status, word = "dropped", "cut short"
        seconds = self.feed.now - (file.opened or 0) if file.seconds is None else file.seconds
        figures = (Text(figure, justify="right") for figure in (duration(seconds), f"{file.attempts:,}"))
        return name, Text.assemble(symbol(status), (f" {word}", STATUS_STYLES[status])), *figures
