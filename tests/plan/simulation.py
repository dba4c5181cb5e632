"""The real plan, schedule and coordinator, with a worker that sleeps in place of Lean and draws its results."""

import itertools
import random
from functools import partial
from types import SimpleNamespace

import anyio

from lean_project.document import Hole
from lean_project.messages import Command, Gap, Goal
from lemma_store import events
from swarm.board import Board
from swarm.coordinator import Coordinator
from swarm.plan import Case, Circular, Node, Route
from swarm.run import Run
from swarm.schedule import SearchPolicy
from swarm.settings import Settings
from swarm.tactic import Tactic
from swarm.workers.worker import Move

HOLE = Hole(Gap(0, 5, "proof", [], None, "t"), Command(0, 0, 5, "t", [], [], False, False, True), 1)
GOAL = Goal("g", "xs ys : List Nat\nih : f (g xs) = g (f xs)\n⊢ f (g (x :: xs)) ys = ys", 0, "", [], [], [], {}, [])
TACTIC = Tactic.of("induction xs")
MOVES = 6  # on a new node; one more whenever a lemma has been proved
# The chances of a move. Those that are left fail.
CLOSES, SPLITS, REFUTES, CITES = 0.06, 0.2, 0.005, 0.02
SHARED = 0.05  # that a case is one which the plan has already


class Simulation:
    def __init__(self, workers, holes, seconds=0, seed=0, record=lambda event: None, most_nodes=10**9):
        adapter = SimpleNamespace(section=lambda name, kind: SearchPolicy(most_nodes=most_nodes, kept_cases=10**9))
        self.board = Board(Run(Settings(workers=workers), adapter, None, None, record), "Simulated.lean", None)
        self.coordinator = Coordinator(self.board, [self])
        self.chance, self.seconds = random.Random(seed), seconds
        self.started = []  # the node and the key of each move
        self.under_way, self.busy_seconds = {}, 0.0
        self.offered, self.cases, self.lemmas = {}, [], []
        self.holes = [self.add("hole") for _ in range(holes)]
        self.board.listeners.append(self.notice)
        for hole in self.holes:
            self.coordinator.favour(hole)

    def add(self, kind, history=()):
        node = self.board.plan.add(Node(next(self.board.run.ids), kind, "key", GOAL, HOLE, history=history), "test")
        {"case": self.cases, "lemma": self.lemmas}.get(kind, []).append(node)
        return node

    def grow(self, nodes):
        """Split nodes at random, as a long search would have, and leave the moves to the newest."""
        splits = itertools.count()
        pool = list(self.holes)
        while len(self.board.plan.nodes) < nodes:
            node = pool[next(splits) // 2] if len(pool) < 10 * len(self.holes) else self.chance.choice(pool)
            if len(node.history) < 12:
                self.offered[node] = self.board.knowledge
                pool += self.split(node, shares=False).children

    def split(self, node, shares=True):
        def case():
            is_shared = shares and self.cases and self.chance.random() < SHARED
            return self.chance.choice(self.cases[-20:]) if is_shared else self.add("case", (*node.history, "split"))

        cases = [Case(case(), GOAL) for _ in range(self.chance.choice((1, 2, 2, 3)))]
        route = Route(next(self.board.run.ids), node, TACTIC, "test", cases=cases, cost=self.chance.uniform(0, 3))
        if self.chance.random() < CITES:
            is_new = not self.lemmas or self.chance.random() < 0.5 or not shares
            route.lemmas = [self.add("lemma") if is_new else self.chance.choice(self.lemmas)]
        self.board.plan.link(route)
        return route

    def moves(self, node):
        knowledge, is_new = self.board.knowledge, node not in self.offered
        if self.offered.get(node) != knowledge:
            self.offered[node] = knowledge
            for number in range(MOVES if is_new else 1):
                key = (number, knowledge) if is_new else "again"
                yield Move(key, number / 2 if is_new else 3, partial(self.run, node, key))

    async def run(self, node, key):
        self.started.append((node.id, key))
        mark, length = object(), self.chance.expovariate(1)
        self.under_way[mark] = anyio.current_time()
        try:
            await anyio.sleep(length * self.seconds)
        finally:
            self.busy_seconds += anyio.current_time() - self.under_way.pop(mark)
        draw = self.chance.random()
        self.board.emit(events.Attempted(node.id, "test", "step", str(TACTIC), "failed", length, 1))
        if node.is_open and node.kind != "hole" and draw < CLOSES * min(1, len(node.history) / 4):
            self.board.plan.link(Route(next(self.board.run.ids), node, TACTIC, "test"))
        elif node.is_open and draw > 1 - SPLITS:
            try:
                self.split(node)
            except Circular:
                return 1
        elif node.kind != "hole" and 0.5 < draw < 0.5 + REFUTES:
            self.board.plan.refute(node, "", "test")
        return int(80 * length)

    def notice(self, event):
        if isinstance(event, events.Proved) and self.board.plan.nodes[event.node].kind == "lemma":
            self.board.knowledge += 1

    def busy(self):
        """The seconds that workers have spent in moves."""
        return self.busy_seconds + sum(anyio.current_time() - began for began in self.under_way.values())

    async def until(self, moves):
        await self.coordinator.until(lambda: len(self.started) >= moves or self.coordinator.is_exhausted)
