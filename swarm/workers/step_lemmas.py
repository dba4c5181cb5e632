"""The general lemma that a step brings along, because Lean's library lacks it."""

from collections.abc import Mapping

from lean_project.document import BadStatement
from swarm.board import Board
from swarm.plan import Node
from swarm.workers.steps import Step


async def lemmas_of(board: Board, node: Node, step: Step, slots: Mapping[str, str]) -> list[Node]:
    """Its node, if the step has one. The step's proof is only a candidate."""
    if not step.lemma:
        return []
    by = board.run.worker_name()
    name, statement = (slots.get(text.strip("{}"), text) for text in (step.lemma, step.statement))
    try:
        lemma = await board.propose(statement, near=node, name=name, by=by)
    except BadStatement:
        return []  # it names something that this version of Lean lacks, so the step will fail
    lemma.use = step.use
    if lemma.is_open and step.name not in lemma.tried:
        await board.attempt(lemma, step.proof, by=by, step=step.name, closes=True)
    return [lemma]
