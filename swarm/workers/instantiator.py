"""Runs the steps with `each = "advice"`, on goals where `grind` would drown in its hypotheses' quantifiers.

`{advice}` states the few instances that a solver found to suffice, and clears the quantified hypotheses that it did
without.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.plan import Node
from swarm.tactic import Tactic
from swarm.workers.attempts import attempt_step
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move


class InstantiatorPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 120  # that the advice on one goal counts for, in heartbeats
    solver_steps: int = 150_000  # for each question to the solver, in its own units


class Instantiator:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._steps = [entry for entry in steps if entry.step.each == "advice"]
        self._policy = board.run.adapter.section("instantiator", InstantiatorPolicy)
        self._asked: set[Node] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        if node not in self._asked:
            self._asked.add(node)
            if steps := sorted(applicable(self._steps, node), key=lambda entry: entry.step.cost):
                yield Move("advice", steps[0].step.cost, partial(self._run, node, steps))

    async def _run(self, node: Node, steps: Sequence[SkillStep]) -> int:
        board, effort = self._board, self._policy.effort
        try:
            advice = await self._lab.advise(node.goal, self._policy.solver_steps)
        except (Lost, Refused):
            return effort
        if advice is None:
            return effort
        lines = [f"have := {proof}" for proof in advice.instances]
        lines += [f"clear {' '.join(advice.idle)}"] if advice.idle else []
        for entry in steps:
            template = entry.step.tactic if lines else entry.step.tactic.replace("{advice}\n", "")
            tactic = Tactic.from_template(template, {"advice": "\n".join(lines)}, node.goal.lists)
            result = await attempt_step(board, node, entry, tactic, (), entry.step.cost)
            effort += result.attempt.heartbeats
            if result.attempt.outcome != "failed":
                break
        return effort
