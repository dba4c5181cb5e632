"""Reads a journal into a state, following its end or stopping at a moment in its past."""

import math
import time
from collections.abc import Callable

from lemma_store.events import Event
from lemma_store.journal import Journal
from tui.state import RunState

CHUNK = 500
LIFE_CHECK_SECONDS = 1.0


class Feed:
    def __init__(self, journal: Journal, observer: Callable[[Event, RunState], None] | None = None) -> None:
        self.observer = observer
        self.journal = journal
        self.state = RunState()
        self.moment: float | None = None  # None follows the end.
        self.alive = journal.is_live()
        self.length = 0.0
        self._read = 0
        self._life_checked = time.monotonic()
        self._last_origin: float | None = None

    @property
    def now(self) -> float:
        return self.length if self.moment is None else self.moment

    @property
    def steerable(self) -> bool:
        return self.alive and self.moment is None

    @property
    def over(self) -> bool:
        return not self.alive and self.moment is None

    @property
    def phase(self) -> str:
        if self.moment is not None:
            return "replay"
        if self.alive:
            return "paused" if self.state.paused else "live"
        return self.state.outcome or "killed"

    def seek(self, moment: float | None) -> None:
        """Go to a moment on the run's clock. The events are not kept, so going back reads them again."""
        self.moment = None if moment is None or moment >= self.length else max(moment, 0.0)
        if self.moment is not None and self.moment < self.state.now:
            self.state, self._read = RunState(), 0

    def catch_up(self, seconds: float = math.inf) -> bool:
        """Read for about this long at most, so that keys stay quick. Says whether that was enough."""
        deadline = time.monotonic() + seconds
        if time.monotonic() - self._life_checked > LIFE_CHECK_SECONDS:
            self.alive, self._life_checked = self.journal.is_live(), time.monotonic()
        while self._read_chunk():
            if time.monotonic() > deadline:
                return False
        if self.moment is None:
            self.length, self._last_origin = self.state.now, self.state.origin
            self.alive &= self.state.outcome is None
        if self.alive and self._last_origin is not None:
            self.length = max(self.length, time.time() - self._last_origin)
        return True

    def _read_chunk(self) -> bool:
        chunk = self.journal.read(self._read, CHUNK)
        for event in chunk:
            if self.moment is not None and self.state.clock(event) > self.moment:
                return False
            self.state.apply(event)
            if self.observer:
                self.observer(event, self.state)
            self._read += 1
        return len(chunk) == CHUNK
