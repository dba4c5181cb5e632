"""A lemma about something that exists only inside a command, such as a `where` function, is a `have` in the proof."""

from lean_project.layout import below
from swarm.board import Board
from swarm.plan import Node


async def local_lemma(board: Board, near: Node, name: str, statement: str, script: str = "sorry") -> str | None:
    """The tactic that states and proves it, if the statement means something at the goal.

    As for `Board.propose`, a statement is a proposition, or binders and `: proposition`.
    """
    for signature in (statement, f": {statement}"):
        opening = f"have {name} {signature} := by"
        if (await board.try_out(near.goal, f"{opening} sorry")).succeeded:
            return opening + below(script, 2)
    return None
