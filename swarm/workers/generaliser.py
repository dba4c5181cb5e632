"""Runs the steps with `each = "generalisation"`: they prove a goal from `{general}`, a stronger statement of it.

`{supports}` lists the rules that meet any hypotheses which the statement gained.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct

from swarm.board import Board
from swarm.lab.client import Lab
from swarm.plan import Node
from swarm.workers.conjectures import context_of, propose, prove_assuming, statements_above
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move


class GeneraliserPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 120  # that the lab's work on one goal counts for, in heartbeats
    rank_cost: float = 1  # for each better generalisation of the same goal
    chain_cost: float = 1.2  # for each generalisation that the goal is part of
    longest_chain: int = 3


class Generaliser:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._steps = [entry for entry in steps if entry.step.each == "generalisation"]
        self._policy = board.run.adapter.section("generaliser", GeneraliserPolicy)
        self._waiting: dict[Node, list[Move]] = {}
        self._made: set[Node] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        if node not in self._waiting:
            self._waiting[node] = []
            steps = applicable(self._steps, node)
            chain = len(self._made.intersection(statements_above(self._board, node))) if steps else 0
            if steps and chain < self._policy.longest_chain and node not in self._made:
                cost = min(entry.step.cost for entry in steps) + chain * self._policy.chain_cost
                yield Move("generalise", cost, partial(self._generalise, node, steps, cost))
        while self._waiting[node]:
            yield self._waiting[node].pop(0)

    async def _generalise(self, node: Node, steps: Sequence[SkillStep], cost: float) -> int:
        board = self._board
        avoid = [other.goal for other in statements_above(board, node)]
        lemmas = await propose(board, node, await self._lab.generalise(node.goal, context_of(board, node), avoid))
        supports = [lemma for lemma, conjecture in lemmas.items() if conjecture.use == "rewrite"]
        for rank, lemma in enumerate(lemma for lemma in lemmas if lemma not in supports):
            lists = {"general": [lemma], "supports": supports}
            later = cost + rank * self._policy.rank_cost
            self._waiting[node].append(Move(("general", lemma), later, partial(self._use, node, steps, lists, later)))
        return self._policy.effort

    async def _use(
        self, node: Node, steps: Sequence[SkillStep], lists: Mapping[str, Sequence[Node]], cost: float
    ) -> int:
        effort = 0
        for entry in sorted(steps, key=lambda entry: entry.step.cost):
            route, spent = await prove_assuming(self._board, node, entry, lists, cost)
            effort += spent
            if route:
                self._made.update(lists["general"])
                break
        return effort
