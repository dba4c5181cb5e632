"""Plain progress on standard error."""

import sys
import time
from collections.abc import Callable

from lemma_store import events
from lemma_store.text import printable

QUIET_SECONDS = 5


class Progress:
    def __init__(self, is_muted: Callable[[], bool], is_brief: bool) -> None:
        self._is_muted = is_muted
        self._is_brief = is_brief
        self._nodes: dict[int, events.NodeAdded] = {}  # holes and lemmas
        self._attempts = 0
        self._started = self._spoke = time.monotonic()

    def say(self, message: str) -> None:
        self._spoke = time.monotonic()
        if not self._is_muted():
            print(printable(message), file=sys.stderr, flush=True)

    def notice(self, event: events.Event) -> None:
        match event:
            case events.GoalFinished() if self._is_brief:
                self._tell(f"{event.status:<11} {event.file}:{event.line}")
            case _ if self._is_brief:
                pass
            case events.NodeAdded(kind="hole" | "lemma"):
                self._nodes[event.node] = event
            case events.Proved() | events.Refuted() if node := self._nodes.pop(event.node, None):
                found = "found a proof of" if isinstance(event, events.Proved) else "refuted"
                place = f"{node.file}:{node.line}" if node.kind == "hole" else "a helper"
                self._tell(f"{found} {node.name} ({place})")
            case events.Attempted():
                self._attempts += 1
                if time.monotonic() - self._spoke > QUIET_SECONDS:
                    left = sum(node.kind == "hole" for node in self._nodes.values())
                    self._tell(f"{left} open, {self._attempts} attempts so far")
            case events.FileFinished():
                self._nodes.clear()
            case events.Notice():
                self._tell(event.text)

    def _tell(self, message: str) -> None:
        self.say(f"[{time.monotonic() - self._started:5.1f}s] {message}")
