"""The lemma graph as a watcher knows it. Times are seconds on the run's clock."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from lemma_store import events
from tui.words import one_line

Status = Literal["open", "claimed", "proved", "refuted", "conditional", "dropped"]

ATTEMPTS_KEPT = 30
WORKING_SECONDS = 1.5  # Symbolic workers claim nothing, so a node counts as theirs for this long after an attempt.
DEEPEST = 60
SPLIT_DISCOUNT = 0.4  # Splitting again and again proves many base cases and gets nowhere.
STEP_DISCOUNT = 0.9
LEMMA_PROMISE = 0.5  # A lemma that nobody has refuted is likely to be provable.


class Attempt(msgspec.Struct, gc=False):
    """What is shown of the event. A run has too many for the garbage collector to visit between key presses."""

    by: str
    tactic: str
    outcome: events.Outcome
    seconds: float
    error: str


# With a repr, the traceback of a crash would follow every path through the graph and never end.
@dataclass(eq=False, slots=True, repr=False)
class Node:
    added: events.NodeAdded
    born: float
    status: Status = "open"
    routes: list["Route"] = field(default_factory=list)
    used_by: list["Route"] = field(default_factory=list)
    claims: dict[str, str] = field(default_factory=dict)
    attempts: tuple[Attempt, ...] = ()
    attempt_count: int = 0
    last_attempt: float = 0.0
    ended: float | None = None
    proved: events.Proved | None = None
    refuted: events.Refuted | None = None
    finished: events.GoalFinished | None = None
    known_promise: float | None = None

    @property
    def id(self) -> int:
        return self.added.node

    @property
    def name(self) -> str:
        return one_line(self.added.name)

    @property
    def claim(self) -> str:
        """What is to be proved, on one line and without the hypotheses."""
        return one_line(self.added.goal.rpartition("⊢")[2] or self.added.statement)

    @property
    def title(self) -> str:
        """A case's name is only a tag of the tactic that left it."""
        return self.claim if self.added.kind == "case" else f"{self.name or self.added.kind}: {self.claim}"

    @property
    def done(self) -> bool:
        return self.status in ("proved", "conditional")

    @property
    def winner(self) -> "Route | None":
        return next((route for route in self.routes if route.id == self.proved.route), None) if self.proved else None

    @property
    def won_by_children(self) -> bool:
        return bool((winner := self.winner) and winner.children)

    @property
    def proof(self) -> str:
        if self.finished and self.finished.proof:
            return self.finished.proof
        if self.proved and self.proved.proof:
            return self.proved.proof
        return winner.added.tactic if (winner := self.winner) else ""

    @property
    def has_whole_proof(self) -> bool:
        winner = self.winner
        return not (winner and self.proof == winner.added.tactic and len(winner.children) > len(winner.added.lemmas))

    @property
    def sharers(self) -> int:
        """How many nodes cite this lemma or goal. That equal cases merge is not worth a mention."""
        if self.added.kind == "case":
            return 0
        return len({route.parent for route in self.used_by if route.killed is None})

    def owner(self, now: float) -> str:
        if settled := self.proved or self.refuted:
            return settled.by
        if self.ended is not None:
            return ""
        if self.claims:
            return ", ".join(self.claims)
        return self.attempts[-1].by if self.attempts and now - self.last_attempt < WORKING_SECONDS else ""

    def status_at(self, now: float) -> Status:
        return "claimed" if self.status == "open" and self.owner(now) else self.status

    def age(self, now: float) -> float:
        return (now if self.ended is None else self.ended) - self.born

    def promise(self, depth: int = 0) -> float:
        """From 0 to 1: how much of this node's best route is proved, with deeper work counting for less."""
        if self.status != "open":
            return float(self.done)
        if self.known_promise is None:
            self.known_promise = 0.0  # What a cycle sees.
            if depth < DEEPEST:
                best = max((route.discount * route.promise(depth) for route in self.routes), default=0.0)
                floor = LEMMA_PROMISE if self.added.kind == "lemma" else 0.0
                self.known_promise = floor + (1 - floor) * best
        return self.known_promise

    def forget_promise(self) -> None:
        self.known_promise = None
        changed = [self]
        while changed:
            for route in changed.pop().used_by:
                if route.parent.known_promise is not None:
                    route.parent.known_promise = None
                    changed.append(route.parent)

    def ranked_routes(self) -> list["Route"]:
        """The winner first, then the living by promise, then the dead."""
        if len(self.routes) == 1:
            return self.routes
        winner = self.winner
        return sorted(self.routes, key=lambda route: (route is not winner, route.dead, -route.promise()))


@dataclass(eq=False, slots=True, repr=False)
class Route:
    added: events.RouteAdded
    parent: Node
    children: list[Node]
    killed: str | None = None

    @property
    def id(self) -> int:
        return self.added.route

    @property
    def won(self) -> bool:
        return self.parent.proved is not None and self.parent.proved.route == self.id

    @property
    def dead(self) -> bool:
        return self.killed is not None and not self.won

    @property
    def discount(self) -> float:
        return SPLIT_DISCOUNT if len(self.children) - len(self.added.lemmas) > 1 else STEP_DISCOUNT

    @property
    def children_done(self) -> int:
        return sum(child.done for child in self.children)

    def promise(self, depth: int = 0) -> float:
        if self.dead or not self.children:
            return 0.0
        return sum(child.promise(depth + 1) for child in self.children) / len(self.children)


class Graph:
    def __init__(self) -> None:
        self.nodes: dict[int, Node] = {}
        self.routes: dict[int, Route] = {}
        self.holes: list[Node] = []
        self.lemmas: list[Node] = []
        self._counts: defaultdict[str, Counter[Status]] = defaultdict(Counter)
        self._running: defaultdict[str, list[Node]] = defaultdict(list)
        self._earlier: dict[tuple[str, str, str], Node] = {}  # Settled before their file was opened again.
        self.revision = 0  # Grows when the shape or a status changes.

    def node(self, node_id: int | None) -> Node | None:
        return None if node_id is None else self.nodes.get(node_id)

    def apply(self, event: events.Event, now: float) -> None:
        match event:
            case events.Attempted() if node := self.node(event.node):
                attempt = Attempt(event.by, event.tactic, event.outcome, event.seconds, event.error)
                node.attempts = (*node.attempts, attempt)[-ATTEMPTS_KEPT:]
                node.attempt_count += 1
                node.last_attempt = now
            case events.FileOpened():
                self._reopen(event.path, now)
            case events.NodeAdded() if event.node not in self.nodes:
                self._add_node(Node(event, now))
            case events.RouteAdded() if (parent := self.node(event.parent)) and event.route not in self.routes:
                self._add_route(Route(event, parent, [self.nodes[c] for c in event.children if c in self.nodes]))
            case events.RouteKilled() if route := self.routes.get(event.route):
                route.killed = event.reason
                self._changed(route.parent)
            case events.Claimed() if node := self.node(event.node):
                node.claims[event.by] = event.doing
            case events.Released() if node := self.node(event.node):
                node.claims.pop(event.by, None)
            case events.Proved() if node := self.node(event.node):
                node.proved = event
                self._settle(node, "proved", now)
            case events.Refuted() if node := self.node(event.node):
                node.refuted = event
                self._settle(node, "refuted", now)
            case events.Dropped() if (node := self.node(event.node)) and node.status == "open":
                self._settle(node, "dropped", now)
            case events.GoalFinished() if node := self.node(event.node):
                node.finished = event
                if event.status == "open":
                    node.proved = node.refuted = None
                self._settle(node, event.status, now)  # The verdict has the last word.

    def freeze(self, file: str | None, now: float) -> None:
        """Stop the clocks of a finished file's nodes, or of all."""
        for path in list(self._running) if file is None else [file]:
            for node in self._running.pop(path, ()):
                node.ended = now if node.ended is None else node.ended
        self.revision += 1

    def counts(self, file: str | None = None) -> Counter[Status]:
        return sum((counts for path, counts in self._counts.items() if file in (None, path)), Counter())

    def _reopen(self, file: str, now: float) -> None:
        """After a resume, and in each round of a repair, a file's open goals come again as new nodes."""
        self.freeze(file, now)
        self._counts[file]["open"] = 0
        for nodes in (self.holes, self.lemmas):
            nodes[:] = [node for node in nodes if node.added.file != file or node.status != "open"]
            self._earlier |= {(file, n.added.name, n.added.key): n for n in nodes if n.added.file == file}

    def _add_node(self, node: Node) -> None:
        self.nodes[node.id] = node
        if node.added.kind != "case":
            if twin := self._earlier.pop((node.added.file, node.added.name, node.added.key), None):
                (self.holes if twin.added.kind == "hole" else self.lemmas).remove(twin)
            (self.holes if node.added.kind == "hole" else self.lemmas).append(node)
        self._counts[node.added.file]["open"] += 1
        self._running[node.added.file].append(node)
        self.revision += 1

    def _add_route(self, route: Route) -> None:
        self.routes[route.id] = route
        route.parent.routes.append(route)
        for child in route.children:
            child.used_by.append(route)
        self._changed(route.parent)

    def _settle(self, node: Node, status: Status, now: float) -> None:
        if node.ended is None or node.status != status:
            node.ended = now
        self._counts[node.added.file][node.status] -= 1
        self._counts[node.added.file][status] += 1
        node.status = status
        node.claims.clear()
        self._changed(node)

    def _changed(self, node: Node) -> None:
        node.forget_promise()
        self.revision += 1
