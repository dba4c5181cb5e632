"""Finds the invariant of a loop with a counter, and reduces the goal to a lemma that states it.

Lean guesses facts about the loop's state. The lab keeps those that hold in the states that tests reach. Of these, any
that a round cannot be shown to keep is dropped until the rest keep each other (the Houdini algorithm), and then any
that the proof can do without.

It runs the steps with `each = "invariant"`. Those with `{invariant}` use the lemma; the others prove obligations.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from lean_project.document import BadStatement
from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.plan import Node
from swarm.tactic import Tactic, slots_of
from swarm.workers.conjectures import applicable
from swarm.workers.steps import SkillStep
from swarm.workers.worker import Move


class InvariantPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 400  # that testing the guesses counts for, in heartbeats
    most_facts: int = 24  # tested facts that are put to proof
    trimming: int = 6000  # heartbeats for dropping facts that are not needed


class InvariantFinder:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._steps = [entry for entry in steps if entry.step.each == "invariant"]
        self._policy = board.run.adapter.section("invariants", InvariantPolicy)
        self._asked: set[Node] = set()
        self._made: set[Node] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        if node in self._asked:
            return
        self._asked.add(node)
        loop = next((choice for choice in node.goal.choices if choice.kind == "loop"), None)
        steps = applicable(self._steps, node) if loop else []
        uses = [entry for entry in steps if "invariant" in slots_of(entry.step.tactic)]
        if loop and uses and self._made.isdisjoint((node, *self._board.plan.above(node))):
            obligations = _Obligations(self._board, node, [entry for entry in steps if entry not in uses])
            name = f"{loop.slots['name']}_spec"
            yield Move("invariant", uses[0].step.cost, partial(self._find, node, name, uses, obligations))

    async def _find(self, node: Node, name: str, uses: Sequence[SkillStep], obligations: "_Obligations") -> int:
        board, policy = self._board, self._policy
        try:
            tested = await self._lab.sift(await board.document.derive(node.goal, "loop_goal"))
            facts = await obligations.kept_by_each_other(tested[-policy.most_facts :])
            if not facts:
                return policy.effort + obligations.effort
            facts = await obligations.trimmed(facts, policy.trimming)
            statement = await board.document.query(node.goal, "loop_statement", facts, str)
            lemma = await board.propose(statement, near=node, name=name, by=board.run.worker_name())
        except (Lost, Refused, BadStatement):
            return policy.effort + obligations.effort
        self._made.add(lemma)
        for use in uses:
            result = await board.attempt(
                node,
                Tactic.from_template(use.step.tactic, {"invariant": lemma.name}, node.goal.lists),
                by=board.run.worker_name(),
                step=use.name,
                group=use.group,
                lemmas=[lemma],
                heartbeats=use.step.heartbeats,
                closes=use.step.closes,
                cost=use.step.cost,
            )
            if result.route:
                result.route.supersedes = use.step.supersedes
                break
        return policy.effort + obligations.effort


class _Obligations:
    """Facts are the numbers that Swarm/Loop.lean gives its candidates."""

    def __init__(self, board: Board, node: Node, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._node = node
        self._steps = steps
        self.effort = 0

    async def kept_by_each_other(self, facts: list[int]) -> list[int]:
        waiting = list(facts)
        while waiting:
            fact = waiting.pop()
            if not await self._holds(facts, [fact], exits=False):
                facts = [other for other in facts if other != fact]
                # Those that passed may have needed it. They go last, when the other failures are known.
                waiting = [other for other in facts if other not in waiting] + waiting
        return facts

    async def trimmed(self, facts: list[int], heartbeats: int) -> list[int]:
        limit = self.effort + heartbeats
        if await self._holds(facts, [], exits=True):
            for fact in reversed(facts):
                fewer = [other for other in facts if other != fact]
                if self.effort < limit and await self._holds(fewer, fewer, exits=True):
                    facts = fewer
        return facts

    async def _holds(self, assumed: list[int], kept: list[int], *, exits: bool) -> bool:
        board = self._board
        goal = await board.document.derive(
            self._node.goal, "loop_goal", {"assumed": assumed, "kept": kept, "exits": exits}
        )
        for entry in self._steps:
            tactic = Tactic.from_template(entry.step.tactic, {}, goal.lists)
            attempt = await board.try_out(
                goal, tactic, heartbeats=entry.step.heartbeats * (len(kept) + exits), closes=True
            )
            self.effort += attempt.heartbeats
            if attempt.outcome == "closed":
                return True
        return False
