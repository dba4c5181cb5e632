"""What every screen of a run has: the totals, the time slider, pausing and stopping."""

import time
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer

from lemma_store import events
from lemma_store.database import StoreError
from tui.feed import Feed
from tui.screens.dialogs import Confirm
from tui.widgets.slider import Slider
from tui.widgets.totals import Totals

TICK_SECONDS = 0.4
GLANCE_SECONDS = 1.0  # between two drawings of a live run while nobody presses a key; each takes time from the run
ATTENTION_SECONDS = 5
READING_SECONDS = 0.02
SLIDER_STEPS = 40
LONGEST_REPLAY_SECONDS = 30


class RunScreen(Screen[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    STEERING: ClassVar[set[str]] = {"pause", "stop"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "Pause", tooltip="Pause the run, or let it go on"),
        Binding("s", "stop", "Stop", tooltip="Stop the run and keep what is proved"),
        Binding("space", "play", "Replay", tooltip="Play the run back, or hold it"),
        Binding("left_square_bracket", "step(-1)", "Earlier", tooltip="Go back in time"),
        Binding("right_square_bracket", "step(1)", "Later", tooltip="Go forward in time"),
        Binding("left_square_bracket", "rewind", "Rewind", tooltip="Look at the past of a live run", show=False),
        Binding("e", "latest", "End", tooltip="Leave the replay for the latest moment"),
    ]

    @dataclass
    class Failed(Message):
        error: StoreError

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self.feed = feed
        self.totals = Totals(feed)
        self.slider = Slider(feed)
        self.playing = False
        self._phase = feed.phase
        self._behind = False
        self._drawn_at = self._touched_at = 0.0

    @property
    def file(self) -> str | None:
        """The one file that the screen is about, if any."""
        return None

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self.totals
        yield from self.body()
        yield self.slider
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self._tick)
        self.call_after_refresh(self.update)

    def on_resize(self) -> None:
        self.call_after_refresh(self.update)

    def notice_input(self) -> None:
        self._touched_at = time.monotonic()

    def update(self) -> None:
        try:
            caught_up = self.feed.catch_up(READING_SECONDS)
        except StoreError as error:
            self.post_message(self.Failed(error))
            return
        if not caught_up:
            if not self._behind:
                self._behind = True
                self.set_timer(0.001, self._read_on)
            return
        self.playing &= self.feed.moment is not None
        if not self.is_active:  # Any change behind a dialog repaints the whole terminal, and holds up the typing.
            return
        self._drawn_at = time.monotonic()
        self.totals.show(self.file)
        self.slider.show(self.playing)
        self.draw()
        if self._phase != self.feed.phase:
            self._phase = self.feed.phase
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in self.STEERING or action == "rewind":
            return self.feed.steerable
        if action in ("step", "play"):
            return not self.feed.steerable
        return action != "latest" or self.feed.moment is not None

    def send(self, command: events.Command, confirmation: str) -> None:
        if self.feed.journal.is_live():
            self.feed.journal.post(command)
            self.notify(confirmation, markup=False, timeout=2)
        else:
            self.notify("The run has ended.", severity="warning")

    def action_pause(self) -> None:
        if self.feed.state.paused:
            self.send(events.Unpause(), "Going on.")
        else:
            self.send(events.Pause(), "Pausing. Press p to go on.")

    def action_stop(self) -> None:
        def stop(yes: bool | None) -> None:
            if yes:
                self.send(events.Stop(), "Stopping. What is proved is kept.")

        self.app.push_screen(Confirm("Stop the run and keep what is proved?"), stop)

    def action_play(self) -> None:
        self.playing = not self.playing
        self._seek(self.feed.moment or 0.0)

    def action_step(self, steps: int) -> None:
        self._seek(self.feed.now + steps * self.feed.length / SLIDER_STEPS)

    def action_rewind(self) -> None:
        self.action_step(-1)

    def action_latest(self) -> None:
        self._seek(None)

    def on_slider_dragged(self, dragged: Slider.Dragged) -> None:
        self._seek(dragged.share * self.feed.length)

    def _seek(self, moment: float | None) -> None:
        self.feed.seek(moment)
        self.update()

    def _read_on(self) -> None:
        self._behind = False
        self.update()

    def _tick(self) -> None:
        now = time.monotonic()
        is_unattended = self.feed.steerable and now - self._touched_at > ATTENTION_SECONDS
        if not self.is_current or (is_unattended and now - self._drawn_at < GLANCE_SECONDS):
            return
        if self.playing and not self._behind:
            self.feed.seek(self.feed.now + TICK_SECONDS * max(1.0, self.feed.length / LONGEST_REPLAY_SECONDS))
        self.update()
