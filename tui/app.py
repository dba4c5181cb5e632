"""The Textual app: shows the screen that suits the run."""

import asyncio
import signal
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.events import Event, InputEvent
from textual.screen import Screen

from lemma_store import events
from lemma_store.database import StoreError
from lemma_store.journal import Journal
from tui import palette
from tui.collector import Collector
from tui.feed import Feed
from tui.screens.base import TICK_SECONDS, RunScreen
from tui.screens.bench import BenchScreen
from tui.screens.dialogs import Keys
from tui.screens.proving import ProvingScreen
from tui.screens.training import TrainingScreen

SCREENS: dict[str, type[RunScreen]] = {"bench": BenchScreen, "train": TrainingScreen}


class SwarmApp(App[None]):
    TITLE = "swarm"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "keys", "Keys"),
        Binding("q", "quit", "Close", tooltip="Close the screen; the run goes on"),
        Binding("ctrl+c", "interrupt", "Interrupt", show=False, priority=True),
    ]

    def __init__(self, journal: Journal, attached: bool = False) -> None:
        """An attached app stands in front of the command that is running: it leaves when that does."""
        super().__init__()
        self.feed = Feed(journal)
        self.attached = attached
        self.interrupted = False
        self.failure: StoreError | None = None
        self._collector: Collector | None = None
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = palette.DARK, palette.LIGHT

    def get_default_screen(self) -> RunScreen:
        starts = self.feed.journal.read_only(events.RunStarted)
        return SCREENS.get(starts[0].command if starts else "", ProvingScreen)(self.feed)

    def on_load(self) -> None:
        if not self.is_headless:
            self._collector = Collector(self)
            # The default handlers would leave the terminal raw and on its other screen.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
            asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self.exit)

    def on_mount(self) -> None:
        if self.attached:
            self.set_interval(TICK_SECONDS, self._leave_with_the_run)

    async def on_event(self, event: Event) -> None:
        if isinstance(event, InputEvent):
            if self._collector:
                self._collector.hold_off()
            if isinstance(self.screen, RunScreen):
                self.screen.notice_input()
        await super().on_event(event)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for owner, binding, enabled, tooltip in screen.active_bindings.values():
            if owner is screen and enabled and tooltip:
                yield SystemCommand(binding.description, tooltip, partial(screen.run_action, binding.action))
        yield from super().get_system_commands(screen)

    def on_run_screen_failed(self, failed: RunScreen.Failed) -> None:
        self.failure = failed.error
        self.exit()

    def action_keys(self) -> None:
        bindings = (active.binding for active in self.screen.active_bindings.values())
        self.push_screen(Keys({self.get_key_display(key): key.tooltip for key in bindings if key.tooltip}))

    def action_interrupt(self) -> None:
        self.interrupted = True
        self.exit()

    def _leave_with_the_run(self) -> None:
        if not self.feed.alive:
            self.exit()
