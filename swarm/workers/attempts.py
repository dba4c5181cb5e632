"""Runs a skill's step on a node, under the step's own name and limits."""

from collections.abc import Sequence

from swarm.board import Board, Result
from swarm.plan import Node
from swarm.tactic import Tactic
from swarm.workers.steps import SkillStep


async def attempt_step(
    board: Board,
    node: Node,
    entry: SkillStep,
    tactic: Tactic,
    lemmas: Sequence[Node],
    cost: float,
    heartbeats: int | None = None,
) -> Result:
    return await board.attempt(
        node,
        tactic,
        by=board.run.worker_name(),
        step=entry.name,
        group=entry.group,
        lemmas=lemmas,
        heartbeats=entry.step.heartbeats if heartbeats is None else heartbeats,
        closes=entry.step.closes,
        cost=cost,
    )
