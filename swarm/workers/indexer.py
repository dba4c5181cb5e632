"""Fills the `{premises}` slot of steps from the premise ranking, which is loaded only once a step asks for it."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from lean_project.server import Lost, Refused
from lemma_store import events
from swarm.board import Board, Premise
from swarm.plan import Node
from swarm.workers.worker import Move


class PremisePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    premises: int = 16
    best_premises: int = 4


class Indexer:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._policy = board.run.adapter.section("premises", PremisePolicy)
        self._waiting: set[Node] = set()
        self._is_busy = False
        self._ranked: dict[Node, list[Premise]] = {}
        board.sources["premises"] = partial(self._premises, self._policy.premises)
        board.sources["best_premises"] = partial(self._premises, self._policy.best_premises)

    def moves(self, node: Node) -> Iterator[Move]:
        """Loading is a move, so that it takes one worker while the others go on."""
        if node in self._waiting and not self._is_busy:
            self._waiting.discard(node)
            yield Move("index", -5, partial(self._load, node))

    async def _load(self, node: Node) -> int:
        board = self._board
        if self._is_busy or board.retrieval.loaded:
            return 0
        self._is_busy = True
        try:
            await board.retrieval.load(node)
        except (Lost, Refused) as error:
            board.emit(events.Notice(f"The imported theorems could not be indexed: {error}"))
            self._policy = PremisePolicy(0, 0)
        finally:
            self._is_busy = False
            board.knowledge += 1
        return 0

    async def _premises(self, limit: int, node: Node) -> list[Premise]:
        board, most = self._board, max(self._policy.premises, self._policy.best_premises)
        if not most or not (await board.shelf.subject(board.nodes_of(node.hole)[0])).is_about_imports:
            return []
        if board.retrieval.loaded is None:
            self._waiting.add(node)
            return []
        if node not in self._ranked:
            try:
                self._ranked[node] = await board.retrieval.loaded.premises(node, most)
            except (Lost, Refused):
                return []
        return self._ranked[node][:limit]
