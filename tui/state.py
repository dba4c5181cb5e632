"""All that is known of a run at one moment, folded from its events."""

from collections import deque
from dataclasses import dataclass, field

from lemma_store import events
from tui.graph import WORKING_SECONDS, Graph, Node
from tui.versions import Training
from tui.words import SYMBOLS, dollars

RATE_SECONDS = 5.0
BOARD = "board"


@dataclass
class Spending:
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0
    unpriced: bool = False

    def add(self, spent: events.Spent) -> None:
        self.input_tokens += spent.input_tokens
        self.cached_tokens += spent.cached_tokens
        self.output_tokens += spent.output_tokens
        self.usd += spent.usd or 0.0
        self.unpriced |= spent.usd is None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> str:
        if not self.unpriced:
            return dollars(self.usd)
        return f"over {dollars(self.usd)}" if self.usd else "price unknown"


@dataclass
class Agent:
    name: str
    started: events.AgentStarted | None = None
    stopped: str | None = None
    claim: Node | None = None
    node: Node | None = None
    action: str = ""
    acted: float = 0.0
    attempts: int = 0
    proved: int = 0
    spending: Spending = field(default_factory=Spending)

    @property
    def description(self) -> str:
        return (
            " ".join(filter(None, (self.started.role, self.started.model or self.started.kind))) if self.started else ""
        )

    def is_busy(self, now: float) -> bool:
        holds_claim = self.claim is not None and self.name in self.claim.claims
        has_just_acted = bool(self.action) and now - self.acted < WORKING_SECONDS
        waits_for_its_model = self.started is not None and self.started.model is not None
        return self.stopped is None and (holds_claim or has_just_acted or waits_for_its_model)


@dataclass
class File:
    path: str
    opened: float | None = None
    seconds: float | None = None
    goals: dict[tuple[str, int, int | None], events.GoalFinished] = field(default_factory=dict)
    attempts: int = 0

    @property
    def status(self) -> events.GoalStatus:
        """That of its worst goal."""
        found = {goal.status for goal in self.goals.values()}
        worst_first: tuple[events.GoalStatus, ...] = ("refuted", "open", "conditional", "proved")
        return next((status for status in worst_first if status in found), "open")


@dataclass(frozen=True)
class Message:
    at: float
    channel: str
    by: str
    text: str


class RunState:
    def __init__(self) -> None:
        self.graph = Graph()
        self.training = Training()
        self.started: events.RunStarted | None = None
        self.outcome: events.RunStatus | None = None
        self.paused = False
        self.files: dict[str, File] = {}
        self.agents: dict[str, Agent] = {}
        self.messages: list[Message] = []
        self.spending = Spending()
        self.attempts = 0
        self.origin: float | None = None  # When the clock read zero. It stands still between a run and its resumption.
        self.now = 0.0
        self._recent_attempts: deque[float] = deque()

    def clock(self, event: events.Event) -> float:
        if self.origin is None or isinstance(event, events.RunResumed):
            return self.now
        return max(self.now, event.time - self.origin)

    def attempt_rate(self, now: float) -> float:
        """Over the last few seconds, or over the whole of a finished run."""
        if self.outcome:
            return self.attempts / max(self.now, 0.1)
        return sum(at > now - RATE_SECONDS for at in self._recent_attempts) / min(max(now, 0.1), RATE_SECONDS)

    def apply(self, event: events.Event) -> None:
        if self.origin is None or isinstance(event, events.RunResumed):
            self.origin = event.time - self.now
        self.now = self.clock(event)
        self.graph.apply(event, self.now)
        match event:
            case events.Attempted():
                self._attempted(event)
            case events.NodeAdded() | events.RouteAdded():
                pass
            case events.Claimed():
                self._act(event.by, event.node, event.doing).claim = self.graph.node(event.node)
            case events.ToolCalled():
                self._act(event.by, event.node, f"{event.tool} {event.summary}")
            case events.Proved():
                if event.by in self.agents:
                    self.agents[event.by].proved += 1
                self._announce(event.node, event.by, " (from the library)" if event.origin else "")
            case events.Refuted():
                self._announce(event.node, event.by, f"  is false: {event.counterexample}")
            case events.Said():
                self._say(event.channel, event.by, event.text)
            case events.Notice():
                self._say("run", "", event.text)
            case events.Spent():
                self.spending.add(event)
                self._agent(event.by).spending.add(event)
            case events.AgentStarted():
                agent = self._agent(event.name)
                agent.started, agent.stopped = event, None
            case events.AgentStopped():
                self._agent(event.name).stopped = event.reason
            case _:
                self._apply_to_run(event)

    def _apply_to_run(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self.started = event
                self.files = {path: File(path) for path in event.paths}
            case events.RunResumed():
                self.outcome, self.paused = None, False
            case events.Paused():
                self.paused = event.paused
            case events.FileOpened():
                file = self._file(event.path)
                file.opened, file.seconds = self.now, None
                file.goals.clear()
            case events.GoalFinished():
                self._file(event.file).goals[event.name, event.line, event.node] = event
            case events.FileFinished():
                self._file(event.path).seconds = event.seconds
                self.graph.freeze(event.path, self.now)
            case events.RunFinished():
                self.outcome = event.status
                self.graph.freeze(None, self.now)
            case _:
                self.training.apply(event)

    def _attempted(self, event: events.Attempted) -> None:
        self.attempts += 1
        self._recent_attempts.append(self.now)
        while self._recent_attempts[0] < self.now - RATE_SECONDS:
            self._recent_attempts.popleft()
        agent = self._act(event.by, event.node, event.tactic)
        agent.attempts += 1
        if agent.node:
            self._file(agent.node.added.file).attempts += 1
        if event.by == "user":
            self._say("run", event.by, f"{event.tactic}  → {event.outcome}  {event.error}")

    def _announce(self, node_id: int, by: str, remark: str) -> None:
        """Tell of goals and lemmas. Cases are too many."""
        node = self.graph.node(node_id)
        if node and node.added.kind != "case":
            self._say(BOARD, by, f"{SYMBOLS[node.status]} {node.name or node.claim}{remark}")

    def _say(self, channel: str, by: str, text: str) -> None:
        self.messages.append(Message(self.now, channel, by, text))

    def _act(self, by: str, node: int | None, action: str) -> Agent:
        agent = self._agent(by)
        agent.node, agent.action, agent.acted = self.graph.node(node) or agent.node, action, self.now
        return agent

    def _agent(self, name: str) -> Agent:
        return self.agents.get(name) or self.agents.setdefault(name, Agent(name))

    def _file(self, path: str) -> File:
        return self.files.get(path) or self.files.setdefault(path, File(path))
