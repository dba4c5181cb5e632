"""Chooses the next move.

Every alternative gets a share of the effort that falls exponentially with its cost, so a wrong turn with many
branches takes only its share.
A helper lemma is a task of its own, with a share that depends on how much waits for it.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta, Struct

from swarm.board import Board
from swarm.plan import Node, Route
from swarm.workers.worker import Move, Worker

# With this many moves under way every choice rests on old news anyway, so a root's tasks need not be worked out
# again at each change beneath it: only once there has been a change for every few nodes that doing so visits.
CROWD = 32
VISITS_PER_CHANGE = 4
CASES_PER_ROOT = 10


class SearchPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    quantum: int = 80  # the heartbeats that an untried move is expected to take
    sharpness: float = 1.5  # how many times a unit of cost halves a share
    overhead: int = 10  # the cost of any move beyond Lean's own
    decisive_lemma: float = 0.8  # the share of a lemma in an outline with nothing else missing
    other_lemma: float = 0.25
    restatement: float = 0.5  # the share, at first, of a hole's goal in other terms
    outlined: float = 0.5  # what is left to a goal that waits only for lemmas
    progress_bonus: float = 1  # taken off the cost of a route, in proportion to its finished cases
    # A long search doubts its first choices: after so many heartbeats, two settings are halfway to those below.
    patience: Annotated[int, Meta(gt=0)] = 20_000
    doubting_sharpness: float = 1.5
    doubting_outlined: float = 0.7
    most_depth: int = 24
    undefined_depth: int = 1  # for a goal about a definition that is still `sorry`
    kept_cases: int = 750  # for each worker; at twice as many, the less promising half is forgotten
    most_nodes: int = 50_000  # in one file; past it only lemmas and waiting moves are worked on


@dataclass(eq=False)
class _Agenda:
    waiting: list[tuple[float, int, Move]] = field(default_factory=list)
    keys: set[Hashable] = field(default_factory=set)
    knowledge: int | None = None
    is_blocked: bool = False
    idle_at: int = -1  # the knowledge at which nothing at or beneath the node could start


@dataclass
class _Tasks:
    """A root and the lemmas that it waits for."""

    shares: dict[Node, float]
    visits: int  # that it took to find them
    changes: int = 0  # beneath the root since


@dataclass(eq=False)
class Job:
    node: Node
    move: Move
    charged: list[object]  # the nodes, routes and root whose effort it counts towards


class Schedule:
    def __init__(self, board: Board, workers: Sequence[Worker]) -> None:
        self._board = board
        self._workers = workers
        self._policy = board.run.adapter.section("search", SearchPolicy)
        self._agendas: dict[Node, _Agenda] = defaultdict(_Agenda)
        self._effort: dict[object, float] = defaultdict(float)
        self._shares: dict[Node, float] = {}  # of the roots
        self._queue: list[tuple[float, int, Node]] = []
        self._resting: dict[Node, None] = {}  # roots with nothing to start
        self._rested_at = 0
        self._tasks: dict[Node, _Tasks] = {}
        self._outlined: dict[Node, bool] = {}
        self._citing: dict[Node, bool] = {}
        self._sharpness, self._outlined_share = self._policy.sharpness, self._policy.outlined  # for the root in hand
        self._restatement = self._policy.restatement
        self._order = 0
        self._running = 0
        self._forgot_at = 0  # the size that the plan was left with

    def favour(self, node: Node, factor: float = 1) -> None:
        """Search from this node, or multiply its share if that already goes on."""
        is_new = node not in self._shares
        self._shares[node] = self._shares.get(node, 1) * factor
        if is_new:
            self._effort["root", node] = self._queue[0][0] * self._shares[node] if self._queue else 0
            self._enqueue(node)

    def changed(self, node: Node) -> None:
        """Something happened at the node, so it and all above it deserve another look."""
        for touched in (node, *self._board.plan.above(node)):
            self._agendas[touched].idle_at = -1
            self._outlined.pop(touched, None)
            self._citing.pop(touched, None)
            if tasks := self._tasks.get(touched):
                tasks.changes += 1
            if touched in self._resting:
                self._wake(touched)

    def take(self) -> Job | None:
        if self._rested_at != self._board.knowledge:
            self._rested_at = self._board.knowledge
            for root in list(self._resting):
                self._wake(root)
        while self._queue:
            root = heapq.heappop(self._queue)[2]
            if not root.is_open:
                continue
            if job := self._from_root(root):
                self._charge(job, self._policy.quantum)
                self._enqueue(root)
                self._running += 1
                return job
            self._resting[root] = None
        return None

    def finish(self, job: Job, effort: int) -> None:
        self._running -= 1
        self._charge(job, effort + self._policy.overhead - self._policy.quantum)
        agenda = self._agendas[job.node]
        agenda.knowledge = None
        if job.move.blocking:
            agenda.is_blocked = False
        for touched in (job.node, *self._board.plan.above(job.node)):
            self._agendas[touched].idle_at = -1
            if touched in self._resting:
                self._wake(touched)

    def trim(self, busy: Iterable[Node]) -> None:
        """Keep the plan to its size. Moves are under way on the `busy` nodes."""
        board = self._board
        if len(board.plan.nodes) <= 2 * self._policy.kept_cases:
            return
        kept = self._policy.kept_cases * board.run.settings.worker_count + CASES_PER_ROOT * len(self._shares)
        if len(board.plan.nodes) > kept + max(kept, self._forgot_at):
            from swarm.forgetting import forget

            forget(board, [self, *self._workers], [*busy, *self._shares], self._promise, kept)
            self._forgot_at = len(board.plan.nodes)
            for cache in (self._tasks, self._outlined, self._citing):
                cache.clear()

    def _promise(self, route: Route) -> Literal["outline", "open", "spent"]:
        """A route is spent when one of its cases has nothing left to try."""
        if self._is_outline(route):
            return "outline"
        cases = (case for case in route.subgoals if not self._is_outlined(case))
        return "spent" if any(self._agendas[case].idle_at == self._board.knowledge for case in cases) else "open"

    def _wake(self, root: Node) -> None:
        del self._resting[root]
        self._enqueue(root)

    def _enqueue(self, root: Node) -> None:
        heapq.heappush(self._queue, (self._effort["root", root] / self._shares[root], root.id, root))

    def _charge(self, job: Job, effort: float) -> None:
        for account in job.charged:
            self._effort[account] += effort

    def _from_root(self, root: Node) -> Job | None:
        policy = self._policy
        doubt = 1 - policy.patience / (policy.patience + self._effort["spent", root])
        self._sharpness = policy.sharpness + doubt * (policy.doubting_sharpness - policy.sharpness)
        self._outlined_share = policy.outlined + doubt * (policy.doubting_outlined - policy.outlined)
        self._restatement = policy.restatement * (1 - doubt)
        tasks = self._tasks.get(root)
        if tasks is None or tasks.changes > (tasks.visits // VISITS_PER_CHANGE if self._running >= CROWD else 0):
            tasks = self._tasks[root] = self._tasks_beneath(root)
        job = self._from_tasks(root, tasks.shares)
        if job is None and tasks.changes:
            del self._tasks[root]
            return self._from_root(root)
        return job

    def _from_tasks(self, root: Node, shares: dict[Node, float]) -> Job | None:
        effort, quantum = self._effort, self._policy.quantum
        if not self._agendas[root].is_blocked:
            self._refill(root, self._agendas[root])
        job = self._overdue(root, lambda move: move.counts_lemmas and move.due <= effort["spent", root])
        for task in () if job else sorted(shares, key=lambda task: (effort[task] + quantum) / shares[task]):
            # While a task's move is under way, another worker can begin on what it will probably need.
            nodes = task.likely_needs if self._agendas[task].is_blocked else [task]
            if job := next(filter(None, map(self._beneath, nodes)), None):
                break
        if job:
            job.charged += [("root", root), ("spent", root)]
        return job

    def _tasks_beneath(self, root: Node) -> _Tasks:
        policy = self._policy
        shares: dict[Node, float] = {}
        seen: set[tuple[Node, bool]] = set()
        frontier = [(-1.0, root.id, True, root)]
        while frontier:
            negated, _, is_decisive, node = heapq.heappop(frontier)
            if node.kind != "case" or node is root or node.is_restatement:
                if node in shares:
                    continue
                shares[node] = -negated * (self._outlined_share if self._is_outlined(node) else 1)
                is_decisive = True
            if (node, is_decisive) in seen:
                continue
            seen.add((node, is_decisive))
            routes = [route for route in node.routes if route.is_alive]
            cheapest = min((route.cost for route in routes), default=0)
            for route in routes:
                decides = is_decisive and self._is_outline(route)
                # What an unlikely route waits for is as unlikely to matter.
                likely = negated if decides else negated * 2 ** (cheapest - route.cost)
                share = likely * (policy.decisive_lemma if decides else policy.other_lemma)
                for child in route.subgoals:
                    if child.is_open and self._has_tasks(child):
                        part = self._restatement if child.is_restatement else 1
                        heapq.heappush(frontier, (likely * part, child.id, decides, child))
                for lemma in route.lemmas:
                    if lemma.is_open:
                        heapq.heappush(frontier, (share, lemma.id, True, lemma))
        return _Tasks(shares, len(seen))

    def _has_tasks(self, node: Node) -> bool:
        """Whether it is a task, or a live route of it or of a case beneath it waits for one."""
        if node not in self._citing:
            self._citing[node] = node.is_restatement or any(
                any(lemma.is_open for lemma in route.lemmas) or any(map(self._has_tasks, route.subgoals))
                for route in node.routes
                if route.is_alive
            )
        return self._citing[node]

    def _is_outlined(self, node: Node) -> bool:
        """Whether it would be proved if lemmas and other holes were."""
        if node not in self._outlined:
            routes = (route for route in node.routes if route.is_alive)
            self._outlined[node] = node.state == "proved" or any(map(self._is_outline, routes))
        return self._outlined[node]

    def _is_outline(self, route: Route) -> bool:
        return not route.is_unfounded and all(map(self._is_outlined, route.subgoals))

    def _beneath(self, node: Node) -> Job | None:
        agenda, policy = self._agendas[node], self._policy
        if not node.is_open or agenda.is_blocked or agenda.idle_at == self._board.knowledge:
            return None
        self._refill(node, agenda)
        if job := self._overdue(node, lambda move: move.due <= self._effort[node]):
            return job
        routes = [route for route in node.routes if route.is_alive and (route.cases or route.gaps)]
        superseded = max((route.supersedes for route in routes), default=0)
        move_level = math.inf
        if agenda.waiting:
            cost, _, move = agenda.waiting[0]
            level = self._sharpness * (cost + superseded) + math.log2(policy.quantum)
            move_level = -math.inf if move.blocking else level
        levels = [(self._level(route, superseded - route.supersedes), route.id, route) for route in routes]
        for level, _, route in sorted(levels):
            if level >= move_level:
                break
            for child in sorted(route.subgoals, key=self._burden):
                if job := self._beneath(child):
                    job.charged += [route, node]
                    return job
        if not agenda.waiting:
            agenda.idle_at = self._board.knowledge
            return None
        return self._start(node, heapq.heappop(agenda.waiting)[2])

    def _overdue(self, node: Node, is_due: Callable[[Move], bool]) -> Job | None:
        waiting = self._agendas[node].waiting
        if entry := next((entry for entry in waiting if is_due(entry[2])), None):
            waiting.remove(entry)
            heapq.heapify(waiting)
        return entry and self._start(node, entry[2])

    def _start(self, node: Node, move: Move) -> Job:
        agenda = self._agendas[node]
        agenda.keys.discard(move.key)
        agenda.is_blocked = move.blocking
        return Job(node, move, [node])

    def _level(self, route: Route, handicap: float) -> float:
        subgoals = route.subgoals
        finished = sum(map(self._is_outlined, subgoals)) / len(subgoals)
        cost = route.cost + handicap - self._policy.progress_bonus * finished
        return self._sharpness * cost + math.log2(self._effort[route] + self._policy.quantum)

    def _burden(self, node: Node) -> float:
        return (self._effort[node] + self._policy.quantum) / (self._outlined_share**2 if self._is_outlined(node) else 1)

    def _refill(self, node: Node, agenda: _Agenda) -> None:
        depth = self._policy.undefined_depth if node.goal.lists.get("undefined") else self._policy.most_depth
        is_too_deep = len(node.history) > depth
        is_too_many = node.kind == "case" and len(self._board.plan.nodes) > self._policy.most_nodes
        if agenda.knowledge == self._board.knowledge or is_too_deep or is_too_many:
            return
        agenda.knowledge = self._board.knowledge
        for worker in self._workers:
            for move in worker.moves(node):
                if move.key not in agenda.keys:
                    self._order += 1
                    agenda.keys.add(move.key)
                    heapq.heappush(agenda.waiting, (move.cost, self._order, move))
