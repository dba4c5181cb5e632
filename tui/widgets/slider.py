"""The time slider."""

from rich.text import Text
from textual import events
from textual.message import Message

from tui.feed import Feed
from tui.palette import MUTED, TACTIC
from tui.widgets.lines import Lines
from tui.words import duration

LEFT, RIGHT = 10, 9


class Slider(Lines, can_focus=False):
    class Dragged(Message):
        def __init__(self, share: float) -> None:
            super().__init__()
            self.share = share

    def __init__(self, feed: Feed) -> None:
        super().__init__("slider")
        self.feed = feed
        self._playing = False

    @property
    def track(self) -> int:
        return max(self.width - LEFT - RIGHT, 2)

    def show(self, playing: bool) -> None:
        self._playing = playing
        self.redraw(1)

    def line(self, index: int) -> Text:
        feed = self.feed
        before = round((self.track - 1) * (min(feed.now / feed.length, 1) if feed.length else 1))
        return Text.assemble(
            f" {'▶' if self._playing else ' '} {duration(feed.now):>6} ",
            ("━" * before + "●", MUTED if feed.moment is None else TACTIC),
            ("─" * (self.track - 1 - before), MUTED),
            (f" {duration(feed.length)}", MUTED),
        )

    def on_mouse_down(self, mouse: events.MouseDown) -> None:
        self.capture_mouse()
        self._drag_to(mouse.x)

    def on_mouse_move(self, mouse: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._drag_to(mouse.x)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _drag_to(self, x: int) -> None:
        self.post_message(self.Dragged((x - LEFT) / (self.track - 1)))
