"""The two lines at the top of every screen."""

from rich.text import Text

from tui.feed import Feed
from tui.palette import BAD, BUSY, GOOD, MUTED, TACTIC, symbol
from tui.state import RunState
from tui.widgets.lines import Lines, spread
from tui.words import amount, dollars, duration, one_line, subject

PHASES = {
    "live": ("●", GOOD),
    "paused": ("‖", BUSY),
    "replay": ("◀", TACTIC),
    "finished": ("■", TACTIC),
    "stopped": ("■", BUSY),
    "failed": ("■", BAD),
    "killed": ("■", BAD),
}
NEAR_THE_CAP = 0.8
ROOMY = 110


class Totals(Lines, can_focus=False):
    def __init__(self, feed: Feed) -> None:
        super().__init__("totals")
        self.feed = feed
        self._lines = [(Text(), Text()), (Text(), Text())]

    def show(self, file: str | None = None) -> None:
        feed, state = self.feed, self.feed.state
        title = Text.assemble((" swarm ", "bold"))
        if state.started:
            title.append(state.started.command + " ").append(subject([file] if file else state.started.paths), "bold")
        mark, colour = PHASES[feed.phase]
        phase = Text.assemble((f"{one_line(feed.journal.run)}  " if self.width >= ROOMY else " ", MUTED))
        phase.append(f"{mark} {feed.phase}", f"bold {colour}").append(f" {duration(feed.now)} ")
        self._lines = [(title, phase), (self._progress(state, file), _spending(state))]
        self.redraw(2)

    def line(self, index: int) -> Text:
        return spread(*self._lines[index], self.width)

    def _progress(self, state: RunState, file: str | None) -> Text:
        graph, line = state.graph, Text(" ")
        if not graph.nodes:
            return line
        holes, counts = [hole for hole in graph.holes if file in (None, hole.added.file)], graph.counts(file)
        proved = sum(hole.status == "proved" for hole in holes)
        line.append(f"{proved}/{len(holes)} goals", f"bold {GOOD if proved == len(holes) else ''}")
        roomy = self.width >= ROOMY
        line.append("   nodes:" if roomy else "", MUTED)
        for status in ("proved", "open", "refuted"):
            line.append("  ").append_text(symbol(status)).append(f" {counts[status]:,}")
            line.append(f" {status}" if roomy else "", MUTED)
        line.append("   " if roomy else "  ").append(amount(state.attempt_rate(self.feed.now)))
        line.append(f" attempts/s, {state.attempts:,} in all" if roomy else " tries/s", MUTED)
        return line


def _spending(state: RunState) -> Text:
    spending, cap = state.spending, state.started.max_cost if state.started else None
    if not spending.tokens and cap is None:
        return Text.assemble((" no model cost ", MUTED))
    line = Text.assemble(f" {amount(spending.tokens)}", (" tokens ", MUTED))
    line.append(spending.cost, f"bold {BAD}" if cap and spending.usd >= NEAR_THE_CAP * cap else "bold")
    return line.append(" " if cap is None else f" of {dollars(cap)} ", MUTED)
