"""When each agent was at work, and when it proved or refuted something."""

from collections import defaultdict
from dataclasses import dataclass, field

from lemma_store import events
from tui.state import RunState
from tui.words import SYMBOLS

RESOLUTION = 900  # Pauses shorter than this part of the run are not drawn.


@dataclass(frozen=True)
class Mark:
    at: float
    status: str
    text: str


@dataclass
class Lane:
    spans: list[tuple[float, float]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def merged(self, length: float) -> list[tuple[float, float]]:
        merged: list[tuple[float, float]] = []
        for start, end in sorted(self.spans):
            if merged and start - merged[-1][1] < length / RESOLUTION:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged


class Timeline:
    def __init__(self) -> None:
        self.lanes: defaultdict[str, Lane] = defaultdict(Lane)
        self._claims: defaultdict[int, dict[str, float]] = defaultdict(dict)

    def note(self, event: events.Event, state: RunState) -> None:
        """Call once the state has taken the event in."""
        match event:
            case events.Attempted() | events.ToolCalled():
                self.lanes[event.by].spans.append((max(state.now - event.seconds, 0), state.now))
            case events.Claimed():
                self._claims[event.node].setdefault(event.by, state.now)
            case events.Released() if event.by in self._claims[event.node]:
                self.lanes[event.by].spans.append((self._claims[event.node].pop(event.by), state.now))
            case events.Proved() | events.Refuted() | events.Dropped():
                self._end_claims(event.node, state.now)
                node = state.graph.node(event.node)
                if node and node.added.kind != "case" and not isinstance(event, events.Dropped):
                    text = f"{SYMBOLS[node.status]} {node.title}"
                    self.lanes[event.by].marks.append(Mark(state.now, node.status, text))

    def close(self, now: float) -> None:
        for node in list(self._claims):
            self._end_claims(node, now)

    def _end_claims(self, node: int, now: float) -> None:
        for by, since in self._claims.pop(node, {}).items():
            self.lanes[by].spans.append((since, now))
