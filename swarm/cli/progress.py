"""Plain progress on standard error."""

import time

from lemma_store import events
from swarm.cli.ink import say
from swarm.cli.live_screen import LiveScreen
from tui.words import one_line

QUIET_SECONDS = 5
LEMMA_WIDTH = 120


class Progress:
    def __init__(self, screen: LiveScreen, is_brief: bool) -> None:
        self._screen = screen
        self._is_brief = is_brief
        self._nodes: dict[int, events.NodeAdded] = {}  # holes and lemmas
        self._attempts = 0
        self._started = self._spoke = time.monotonic()

    def say(self, message: str) -> None:
        self._spoke = time.monotonic()
        if self._screen.showing:
            self._screen.say(message)
        else:
            say(message)

    def notice(self, event: events.Event) -> None:
        self._screen.notice(event)
        match event:
            case events.GoalFinished() if self._is_brief:
                self._tell(f"{event.status:<11} {event.file}:{event.line}")
            case _ if self._is_brief:
                pass
            case events.NodeAdded(kind="hole" | "lemma"):
                self._nodes[event.node] = event
            case events.Proved() | events.Refuted() if node := self._nodes.pop(event.node, None):
                found = "found a proof of" if isinstance(event, events.Proved) else "refuted"
                if node.kind == "hole":
                    self._tell(f"{found} {node.name} ({node.file}:{node.line})")
                elif isinstance(event, events.Proved):
                    self._tell(f"{found} a lemma: {one_line(node.statement, LEMMA_WIDTH)}")
            case events.Attempted():
                self._attempts += 1
                if time.monotonic() - self._spoke > QUIET_SECONDS:
                    left = sum(node.kind == "hole" for node in self._nodes.values())
                    self._tell(f"{left} open, {self._attempts} attempts so far")
            case events.FileOpened() | events.FileFinished():
                self._nodes = {number: node for number, node in self._nodes.items() if node.file != event.path}
            case events.Notice():
                self._tell(event.text)

    def _tell(self, message: str) -> None:
        if not self._screen.showing:
            self.say(f"[{time.monotonic() - self._started:5.1f}s] {message}")
