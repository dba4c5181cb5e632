"""The part of a file's plan that agents work on: its holes, and the sketches that they have made of them.

Symbolic search adds thousands of cases of its own, which no model is paid to look at.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import anyio

from lemma_store import events
from swarm.agents.policy import AgentPolicy
from swarm.board import Board
from swarm.coordinator import Coordinator
from swarm.lab.messages import Tested
from swarm.placing import Placed
from swarm.plan import Node, Route
from swarm.script import Scripts
from swarm.workers.refuter import Refuter

Difficulty = Literal["", "stuck", "hard"]


class Frontier:
    def __init__(self, board: Board, coordinator: Coordinator, holes: Sequence[Node], policy: AgentPolicy) -> None:
        self.board = board
        self.coordinator = coordinator
        self.holes = list(holes)
        self.proposed: dict[Node, str] = {}  # lemmas, with who proposed each
        self.failures: defaultdict[Node, list[str]] = defaultdict(list)
        self.favoured: set[Node] = set()
        self.search_until = 0.0  # a server that stays up rests its search when nobody has asked for any
        self._policy = policy
        self._sketches: defaultdict[Node, dict[str, Route]] = defaultdict(dict)  # each agent's latest
        self._waiting_since: dict[Node, float] = {}
        self._failed_since: Counter[Node] = Counter()
        self._leaning: set[Node] = set()
        self._scripts = Scripts()
        board.listeners.append(self._notice)

    def sketched(self, route: Route, by: str) -> None:
        self._sketches[route.parent][by] = route

    def failed(self, node: Node, how: str) -> None:
        self.failures[node].append(how)
        self._failed_since[node] += 1

    def take_back(self, placed: Placed) -> bool:
        """Open the holes again whose proofs did not survive being put in the file. Says whether there were any."""
        refused = {hole: reason for hole, reason in placed.refused.items() if hole not in placed.fills}
        self.board.refused.update(refused)
        for node in (node for node in self.holes if node.hole in refused):
            while route := Scripts().route(node):
                self.board.plan.take_back(route, refused[node.hole])
            self.failed(node, refused[node.hole])
        return bool(refused)

    def started(self, node: Node) -> None:
        self._waiting_since.setdefault(node, time.monotonic())

    def is_done(self, node: Node) -> bool:
        """Settled, or proved but for another `sorry` of the file."""
        return not node.is_open or (node in self._leaning and self._scripts.route(node) is not None)

    def is_finished(self) -> bool:
        return all(map(self.is_done, self.holes))

    def is_loose(self, node: Node) -> bool:
        """Unfinished, and still of use to a hole or a lemma."""
        return not self.is_done(node) and self.board.plan.is_wanted(node)

    async def wait_for_search(self, seconds: float, is_enough: Callable[[], bool]) -> None:
        self.search_until = max(self.search_until, time.monotonic() + max(seconds, self._policy.auto_seconds))
        if self.board.run.settings.symbolic:
            with anyio.move_on_after(seconds):
                await self.coordinator.until(lambda: self.coordinator.is_exhausted or is_enough())

    async def test(self, node: Node, rounds: int) -> Tested:
        refuter = next(worker for worker in self.coordinator.workers if isinstance(worker, Refuter))
        return await refuter.examine(node, rounds)

    def parts(self, node: Node) -> list[Node]:
        """What the live sketches of the node still need."""
        routes = [route for route in self._sketches.get(node, {}).values() if route.is_alive]
        children = (child for route in routes for child in (*route.subgoals, *route.lemmas))
        return [child for child in dict.fromkeys(children) if not self.is_done(child)]

    def broken(self, node: Node) -> list[Route]:
        """The sketches of an open node that needed something false."""
        return [route for route in self._sketches.get(node, {}).values() if not route.is_alive]

    def is_worth_finishing(self, node: Node) -> bool:
        """Off the sketches, but its holder should go on: a case it stepped to, or a lemma of a sketch under repair."""
        if self.parts(node) or not self.is_loose(node):
            return False
        return node.kind == "case" or any(use.parent.is_open and not self.parts(use.parent) for use in node.uses)

    def walk(self) -> Iterator[tuple[Node, int]]:
        """Every unfinished node once, with its depth: holes with their parts, then lemmas that nothing cites yet."""
        seen: set[Node] = set()
        homes = {hole.hole for hole in self.holes if not self.is_done(hole)}
        spare = [lemma for lemma in self.proposed if lemma.hole in homes and not lemma.uses]
        stack = [(node, 0) for node in reversed([*self.holes, *spare])]
        while stack:
            node, depth = stack.pop()
            if node not in seen and not self.is_done(node):
                seen.add(node)
                yield node, depth
                stack += [(part, depth + 1) for part in reversed(self.parts(node))]

    def difficulty(self, node: Node) -> Difficulty:
        waited = time.monotonic() - self._waiting_since.get(node, time.monotonic())
        strain = max(waited / self._policy.stuck_seconds, self._failed_since[node] / self._policy.stuck_failures)
        return "hard" if strain >= 2 else "stuck" if strain >= 1 else ""

    def room(self, node: Node) -> int:
        """How many agents the node is worth."""
        difficulty, policy = self.difficulty(node), self._policy
        if self.parts(node):
            return int(difficulty == "hard")  # the sketch itself may be what is wrong
        least = policy.first_routes if node.kind == "hole" else 1
        return max(least, {"": 1, "stuck": min(2, policy.routes), "hard": policy.routes}[difficulty])

    def _notice(self, event: events.Event) -> None:
        plan = self.board.plan
        if isinstance(event, events.RouteAdded | events.RouteKilled | events.Proved):
            self._scripts = Scripts()
        if isinstance(event, events.RouteAdded):
            parent = plan.nodes[event.parent]
            route = parent.routes[-1]
            if route.leans or route.is_unfounded or not self._leaning.isdisjoint(route.children):
                self._leaning.update((parent, *plan.above(parent)))
        elif isinstance(event, events.Proved) and (node := plan.nodes[event.node]) in self._waiting_since:
            for above in self._waiting_since.keys() & plan.above(node):
                self._waiting_since[above], self._failed_since[above] = time.monotonic(), 0
