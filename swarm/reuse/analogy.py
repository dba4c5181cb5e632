"""Follows the proof of a statement that is written alike, though its definitions or types are others.

The stored lemma says nothing about the goal, and is not served. Its helpers are only conjectures here, and its script
is a guess, from which the steps that fail are cut for the search to fill.
"""

import anyio

from lean_project import reading
from lean_project.document import BadStatement
from lean_project.server import Lost, Refused
from lemma_store.records import Lemma
from swarm.board import Board
from swarm.plan import Node, Route
from swarm.reuse.shelf import Renames, base_name

STEP = "analogue"
HEARTBEATS = 5000
MENDING_SECONDS = 5
MENDING_ROUNDS = 2
SUPERSEDES = 1  # added to the cost of the goal's other moves


async def follow_analogue(board: Board, node: Node, analogue: Lemma) -> int:
    """Returns the heartbeats that it took."""
    if analogue.helper_definitions:
        return 0
    types = list(zip(analogue.types, (await board.shelf.subject(node)).types, strict=False))
    helpers = {}
    for use in analogue.uses:
        stored = board.run.library.get(use.key)
        if stored and (helper := await _helper(board, node, stored, types)):
            helpers[use.name] = helper
    script = await board.shelf.script(analogue, node, [*((name, each.name) for name, each in helpers.items()), *types])
    lemmas, effort = list(helpers.values()), 0
    for rounds_left in range(MENDING_ROUNDS, -1, -1):
        if not script or script == "sorry":
            break
        by = board.run.worker_name()
        result = await board.attempt(
            node, script, by=by, step=STEP, group="induction", lemmas=lemmas, heartbeats=HEARTBEATS
        )
        effort += result.attempt.heartbeats
        if result.attempt.outcome != "failed" or not rounds_left:
            _favour(result.route)
            break
        effort += result.attempt.heartbeats
        script = await _mended(board, node, script, lemmas)
    return effort


def _favour(route: Route | None) -> None:
    """Unless all that survived is an opening, which the search would find as soon."""
    if route and (route.lemmas or not route.subgoals):
        route.supersedes = max(route.supersedes, SUPERSEDES)
    elif route:
        route.cost += SUPERSEDES


async def _helper(board: Board, near: Node, stored: Lemma, types: Renames) -> Node | None:
    if served := await board.shelf.serve(stored, near):
        return served
    if stored.helper_definitions or not (statement := await board.shelf.statement(stored, near, types)):
        return None
    try:
        helper = await board.propose(statement, near=near, name=base_name(stored), by=board.run.worker_name())
    except BadStatement:
        return None
    helper.use = stored.use
    return helper if helper.state in ("open", "proved") else None


async def _mended(board: Board, node: Node, script: str, lemmas: list[Node]) -> str | None:
    with anyio.move_on_after(MENDING_SECONDS):
        try:
            mended = await reading.mend(
                board.document, node.goal, script, [each.helper for each in lemmas if each.helper]
            )
        except (Lost, Refused):
            return None
        return mended.script if mended.script != script else None
    return None
