"""The tools that look things up."""

from typing import Annotated

from lean_project import reading
from swarm.agents.desk import Desk
from swarm.agents.showing import GOAL_CHARACTERS, clipped, fate, one_line
from swarm.retrieval import search as retrieval
from swarm.script import Scripts
from swarm.tools.proving import Goal
from swarm.tools.toolbox import about

HITS = 10


async def search(
    desk: Desk,
    query: Annotated[
        str, about("Names, words or Lean text. Omit for the best lemmas for the goal.", max_length=1000)
    ] = "",
    goal: Goal = None,
) -> str:
    """Find lemmas in the file, its imports and the library of earlier proofs. Cite a result by its name."""
    node = desk.near(goal)
    hits = await retrieval.search(desk.team.frontier(node).board, query, node, HITS)
    remote = {
        "loogle": " (from the web; it may not be imported)",
        "leansearch": " (from the web; it may not be imported)",
    }
    return (
        "\n".join(f"{hit.name} : {one_line(hit.statement)}{remote.get(hit.source, '')}" for hit in hits)
        or "Nothing found."
    )


async def pull(
    desk: Desk, name: Annotated[str, about("A lemma or definition.", max_length=300)], goal: Goal = None
) -> str:
    """Show a lemma, with its proof if it is the team's, or a definition with its equations. A lemma from the library
    is checked again and put on the plan."""
    node = desk.near(goal)
    board = desk.team.frontier(node).board
    if not desk.lemma(name, node):
        if meaning := await reading.explain(board.document, node.goal, name):
            return clipped(meaning, 2 * GOAL_CHARACTERS)
        hits = await retrieval.search(board, name, node, HITS // 2)
        if not desk.lemma(name, node):
            return "\n".join(
                ["Nothing has that name. The nearest:", *(f"{h.name} : {one_line(h.statement)}" for h in hits)]
            )
    lemma = desk.lemma(name, node)
    assert lemma
    if lemma.state != "proved":
        return fate(lemma)
    return f"{Scripts().theorem(lemma)}\n\nIt is proved. Cite it as `{lemma.name}`; there is no need to copy it."
