"""The AND/OR graph of one file: a node is proved by any of its routes, and a route needs all of its children."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal

from lean_project.document import Helper, Hole
from lean_project.messages import Gap, Goal
from lemma_store import events
from lemma_store.events import Event, NodeKind
from swarm.tactic import Tactic

State = Literal["open", "proved", "refuted", "dropped"]


@dataclass(eq=False)
class Node:
    id: int
    kind: NodeKind  # a `sorry` of the file, a goal that a tactic left, or a closed helper statement
    key: str
    goal: Goal
    hole: Hole  # whose scope it lives in
    name: str = ""
    helper: Helper | None = None
    history: tuple[str, ...] = ()  # the groups of the steps that led here from a hole or lemma
    inherited: tuple["Node", ...] = field(default=(), repr=False)  # the lemmas that those steps used
    likely_needs: list["Node"] = field(default_factory=list, repr=False)  # lemmas, the likeliest first
    is_restatement: bool = False  # a case that says its hole's goal in other terms, and is searched like a lemma
    state: State = "open"
    routes: list["Route"] = field(default_factory=list, repr=False)
    uses: list["Route"] = field(default_factory=list, repr=False)  # the routes that need it
    proof: "Route | None" = field(default=None, repr=False)
    origin: str | None = None  # where the library had the proof from
    use: str = "rewrite"  # how tactics should take a lemma: see `swarm.lab.messages.Use`
    counterexample: str = ""
    refutation: str = ""  # the script that proves its negation
    lease: "Lease | None" = None
    settled_at: float | None = None
    tried: dict[str, int] = field(default_factory=dict, repr=False)  # attempts, by step
    futile: set[tuple[str, str]] = field(default_factory=set, repr=False)  # steps and tactics, from before a resume
    demand: int = 0  # the live routes to it from nodes in demand; a hole or a lemma has one more of its own

    def __post_init__(self) -> None:
        self.demand += self.kind != "case"

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def is_citable(self) -> bool:
        """Proved, or served by the library with a proof that is replayed once a route needs it."""
        return self.state == "proved" or (self.is_open and self.origin is not None)

    @property
    def owner(self) -> str | None:
        return self.lease.owner if self.lease and self.lease.until > time.monotonic() else None


@dataclass(frozen=True)
class Lease:
    owner: str
    until: float


@dataclass(frozen=True)
class Case:
    """A goal as one route's tactic leaves it. Equal goals share a node, though their tags and new names differ."""

    node: Node
    goal: Goal


@dataclass(eq=False)
class Route:
    """Lean accepted `tactic` as a proof of `parent` from the children."""

    id: int
    parent: Node
    tactic: Tactic
    by: str
    step: str = ""
    cases: list[Case] = field(default_factory=list)  # the goals left at the end
    gaps: list[tuple[Gap, list[Case]]] = field(default_factory=list)  # the `sorry`s in the tactic
    lemmas: list[Node] = field(default_factory=list)
    leans: list[Node] = field(default_factory=list)  # other holes that it rests on
    is_unfounded: bool = False  # it rests on a `sorry` that this plan cannot fill
    cost: float = 0
    supersedes: float = 0  # added to the cost of the other work on the parent while this route lives
    heartbeats: int = 0
    constants: list[str] = field(default_factory=list)  # that its proof term names
    idle: list[str] = field(default_factory=list)  # the premises that it seems not to have used
    is_alive: bool = True

    @cached_property
    def subgoals(self) -> list[Node]:
        return [case.node for case in self.every_case]

    @property
    def every_case(self) -> list[Case]:
        return [*self.cases, *(case for _, cases in self.gaps for case in cases)]

    @property
    def children(self) -> list[Node]:
        return list(dict.fromkeys([*self.subgoals, *self.lemmas, *self.leans]))


class Circular(Exception):
    """A route would make a node rest on itself."""


class Plan:
    def __init__(self, file: str, emit: Callable[[Event], None]) -> None:
        self.file = file
        self.nodes: dict[int, Node] = {}
        self._emit = emit

    def add(self, node: Node, by: str) -> Node:
        self.nodes[node.id] = node
        goal, line, signature = node.goal, node.hole.line, node.helper.signature if node.helper else ""
        self._emit(
            events.NodeAdded(
                node.id, self.file, node.kind, node.key, node.name, goal.statement, goal.text, line, by, signature
            )
        )
        return node

    def above(self, node: Node) -> list[Node]:
        """The nodes with a live route down to this one, which it therefore cannot use."""
        found, frontier = set[Node](), [node]
        while frontier:
            for route in frontier.pop().uses:
                if route.is_alive and route.parent not in found:
                    found.add(route.parent)
                    frontier.append(route.parent)
        return sorted(found, key=attrgetter("id"))

    def link(self, route: Route) -> None:
        parent, children = route.parent, route.children
        if not {parent, *self.above(parent)}.isdisjoint(children):
            raise Circular
        parent.routes.append(route)
        for child in children:
            child.uses.append(route)
        _spread_demand(route, +1)
        ids, lemmas = [child.id for child in children], [lemma.id for lemma in route.lemmas]
        added = events.RouteAdded(route.id, parent.id, ids, str(route.tactic), route.by, route.step, lemmas, route.cost)
        if route.tactic.premises:
            added.parts = [part if isinstance(part, str) else list(part) for part in route.tactic.parts]
        self._emit(added)
        if dead := next((child for child in children if child.state in ("refuted", "dropped")), None):
            self.kill(route, f"a child is {dead.state}")
        self._complete([route])

    def kill(self, route: Route, reason: str) -> None:
        if route.is_alive:
            self._retire(route)
            self._emit(events.RouteKilled(route.id, reason))

    def take_back(self, route: Route, reason: str) -> None:
        """Kill a route even if it is the proof of its node, which is then open again."""
        if (node := route.parent).proof is route:
            node.state, node.proof, node.origin, node.settled_at = "open", None, None, None
            self._emit(events.RouteKilled(route.id, reason))
        self.kill(route, reason)

    def refute(self, node: Node, counterexample: str, by: str) -> None:
        """Only for a node whose negation the kernel accepted."""
        if node.is_open:
            node.counterexample = counterexample
            self._abandon(node, "refuted")
            self._emit(events.Refuted(node.id, by, counterexample, node.refutation))

    def drop(self, node: Node) -> None:
        """Give up on a node, with no claim that it is false."""
        if node.is_open:
            self._abandon(node, "dropped")
            self._emit(events.Dropped(node.id))

    def claim(self, node: Node, by: str, seconds: float, doing: str = "") -> bool:
        """Take or renew a lease. False if the node is settled or another's lease still runs."""
        if not node.is_open or node.owner not in (None, by):
            return False
        is_new = node.owner is None
        node.lease = Lease(by, time.monotonic() + seconds)
        if is_new:
            self._emit(events.Claimed(node.id, by, doing))
        return True

    def release(self, node: Node, by: str) -> None:
        if node.lease and node.lease.owner == by:
            node.lease = None
            self._emit(events.Released(node.id, by))

    def is_wanted(self, node: Node) -> bool:
        """Open, and a hole, a lemma, or a case on a live route from one."""
        return node.is_open and node.demand > 0

    def _complete(self, routes: list[Route]) -> None:
        while routes:
            route = routes.pop()
            node = route.parent
            is_done = all(child.state == "proved" for child in route.children) and not route.is_unfounded
            if is_done and route.is_alive and node.is_open:
                node.proof = route
                self._settle(node, "proved")
                self._emit(events.Proved(node.id, route.id, route.by, origin=node.origin))
                routes += node.uses

    def _abandon(self, node: Node, state: State) -> None:
        self._settle(node, state)
        for route in node.uses:
            self.kill(route, f"a child is {state}")

    def _settle(self, node: Node, state: State) -> None:
        node.state, node.lease, node.settled_at = state, None, time.monotonic()
        for route in node.routes:
            if route.is_alive:
                self._retire(route)

    def _retire(self, route: Route) -> None:
        route.is_alive = False
        _spread_demand(route, -1)


def _spread_demand(route: Route, change: int) -> None:
    routes = [route] if route.parent.demand else []
    while routes:
        for case in routes.pop().subgoals:
            case.demand += change
            if 0 in (case.demand, case.demand - change):
                routes += (beneath for beneath in case.routes if beneath.is_alive)
