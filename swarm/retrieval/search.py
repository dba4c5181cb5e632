"""Finds theorems to cite, for agents."""

from lean_project.server import Lost, Refused
from lemma_store import events
from swarm.board import Board
from swarm.plan import Node
from swarm.retrieval.hit import Hit

MAX_HITS = 100


async def search(board: Board, query: str, node: Node | None, limit: int) -> list[Hit]:
    """The query is names, words or Lean text; an empty one asks for the premises that suit the node's goal.

    Up to `limit` hits can be cited here by name. After them come those of any remote service that the user chose.
    """
    limit, hits = max(1, min(limit, MAX_HITS)), []
    near = node or next((n for hole in reversed(board.document.holes) for n in board.nodes_of(hole)), None)
    if near is not None:
        stored = board.run.library.search(query, limit) if query.strip() else await board.shelf.related(near)
        for lemma in stored[:limit]:
            await board.shelf.serve(lemma, near)
        try:
            hits = await (await board.retrieval.load(near)).hits(query, near, node is not None, limit)
            # An agent will cite these as facts, so they are proved first.
            served = {each.name: each for each in board.shelf.promised}
            hits = [hit for hit in hits if hit.name not in served or await board.shelf.redeem(served[hit.name])]
        except (Lost, Refused) as error:
            board.emit(events.Notice(f"The search of this file's theorems failed: {error}"))
    return hits + (await _remote_hits(board, query, limit, hits) if query.strip() else [])


async def _remote_hits(board: Board, query: str, limit: int, known: list[Hit]) -> list[Hit]:
    hits: dict[str, Hit] = {}
    for choice in board.run.settings.search_services:
        from swarm.retrieval.remote import Unanswered, service

        try:
            hits |= {hit.name: hit for hit in await service(choice).search(query, limit)}
        except Unanswered as reason:
            board.emit(events.Notice(str(reason)))
    return [hit for name, hit in hits.items() if all(name != other.name for other in known)]
