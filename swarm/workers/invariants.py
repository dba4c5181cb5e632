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
from lean_project.messages import Goal
from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.plan import Node
from swarm.tactic import Tactic, slots_of
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move


class InvariantPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 400  # that testing the guesses counts for, in heartbeats
    most_facts: int = 40  # tested facts that are put to proof
    implies: str = "intros; first | omega | solve_by_elim (maxDepth := 3)"  # a fact that others imply so is left out
    implying: int = 150  # heartbeats for that
    trimming: int = 6000  # heartbeats for dropping facts that are not needed


class InvariantFinder:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        ours = [entry for entry in steps if entry.step.each == "invariant"]
        self._uses = [entry for entry in ours if "invariant" in slots_of(entry.step.tactic)]
        self._proofs = [entry for entry in ours if entry not in self._uses]
        self._policy = board.run.adapter.section("invariants", InvariantPolicy)
        self._asked: set[Node] = set()
        self._made: set[Node] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        if node in self._asked:
            return
        self._asked.add(node)
        loop = next((choice for choice in node.goal.choices if choice.kind == "loop"), None)
        uses = applicable(self._uses, node) if loop else []
        if loop and uses and self._made.isdisjoint((node, *self._board.plan.above(node))):
            obligations = _Obligations(self._board, node, self._proofs)
            name = f"{loop.slots['name']}_spec"
            yield Move("invariant", uses[0].step.cost, partial(self._find, node, name, uses, obligations))

    async def _find(self, node: Node, name: str, uses: Sequence[SkillStep], obligations: "_Obligations") -> int:
        board, policy = self._board, self._policy
        try:
            tested = await self._lab.sift(await board.document.derive(node.goal, "loop_goal"))
            facts = await obligations.kept_by_each_other(
                await obligations.independent(tested[: policy.most_facts], policy)
            )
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

    async def independent(self, facts: list[int], policy: InvariantPolicy) -> list[int]:
        for fact in reversed(facts):
            others = [other for other in facts if other != fact]
            goal = await self._derive({"assumed": others, "implied": fact})
            if await self._closes(goal, policy.implies, policy.implying):
                facts = others
        return facts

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
        goal = await self._derive({"assumed": assumed, "kept": kept, "exits": exits})
        for step in (entry.step for entry in self._steps if set(goal.traits).issuperset(entry.step.when)):
            if await self._closes(goal, step.tactic, step.heartbeats * (len(kept) + exits)):
                return True
        return False

    async def _derive(self, params: object) -> Goal:
        return await self._board.document.derive(self._node.goal, "loop_goal", params)

    async def _closes(self, goal: Goal, template: str, heartbeats: int) -> bool:
        tactic = Tactic.from_template(template, {}, goal.lists)
        attempt = await self._board.try_out(goal, tactic, heartbeats=heartbeats, closes=True)
        self.effort += attempt.heartbeats
        return attempt.outcome == "closed"
