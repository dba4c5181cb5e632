"""Finds the invariant of a tail-recursive function, a fold or a `for` loop, and reduces the goal to keeping it.

Lean guesses facts about the loop's state, and the lab chooses among them by testing. The steps with
`each = "loop_invariant"` apply `{invariant}`, a lemma that the goal holds from any state that meets the facts. Those
with `"fold_invariant"` and `"for_invariant"` are given the facts themselves as `{invariant}`, a function of an
index and an accumulator.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from lean_project.document import BadStatement
from lean_project.messages import Choice
from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.lab.messages import Manner
from swarm.plan import Node
from swarm.tactic import Tactic
from swarm.workers.attempts import attempt_step
from swarm.workers.step_lemmas import lemmas_of
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move


class InvariantPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    tries: tuple[Manner, ...] = (Manner(2500, is_frugal=True), Manner(4000, avoids_bounds=True), Manner(12_000))
    again_cost: float = 2  # for each earlier try
    tests_per_heartbeat: float = 3


class InvariantFinder:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._steps = [entry for entry in steps if entry.step.each.endswith("_invariant")]
        self._policy = board.run.adapter.section("invariants", InvariantPolicy)
        self._asked: set[Node] = set()
        self._again: dict[Node, list[Move]] = defaultdict(list)
        self._functions: dict[Node, str] = {}  # that each of our lemmas is about

    def moves(self, node: Node) -> Iterator[Move]:
        yield from self._again.pop(node, ())
        if node in self._asked:
            return
        self._asked.add(node)
        for entry in applicable(self._steps, node):
            for loop in node.goal.choices:
                if entry.step.each == f"{loop.kind}_invariant" and not self._is_under_way(node, loop):
                    yield self._move(node, entry, loop, 0)

    def _move(self, node: Node, entry: SkillStep, loop: Choice, tries: int) -> Move:
        cost = entry.step.cost + loop.penalty + tries * self._policy.again_cost
        return Move((entry.name, loop.slots["loop"]), cost, partial(self._find, node, entry, loop, tries, cost))

    def _is_under_way(self, node: Node, loop: Choice) -> bool:
        functions = [self._functions.get(other) for other in (node, *self._board.plan.above(node))]
        return loop.kind == "loop" and loop.slots["function"] in functions

    async def _find(self, node: Node, entry: SkillStep, loop: Choice, tries: int, cost: float) -> int:
        board, step, by = self._board, entry.step, self._board.run.worker_name()
        number, manner = int(loop.slots["loop"]), self._policy.tries[tries]
        effort = int(manner.tests / self._policy.tests_per_heartbeat)
        try:
            if (found := await self._lab.invariant(node.goal, number, manner)) is None:
                return effort
            request = {"loop": number, "facts": found.facts, "idle": found.idle}
            slots = await board.document.query(node.goal, "loop_invariant", request, dict[str, str])
            lemmas = await lemmas_of(board, node, step, slots)
            slots["lemma"] = " ".join(lemma.name for lemma in lemmas)
            if loop.kind == "loop":
                lemmas.append(
                    await board.propose(slots["statement"], near=node, name=f"{loop.slots['name']}_spec", by=by)
                )
                lemmas[-1].use = "law"
                slots["invariant"] = lemmas[-1].name
                self._functions[lemmas[-1]] = loop.slots["function"]
        except (Lost, Refused, BadStatement):
            return effort
        tactic = Tactic.from_template(step.tactic, slots, node.goal.lists)
        result = await attempt_step(board, node, entry, tactic, lemmas, cost)
        if tries + 1 < len(self._policy.tries):
            self._again[node].append(self._move(node, entry, loop, tries + 1))
        if result.route:
            result.route.supersedes = step.supersedes
        return effort + result.attempt.heartbeats
