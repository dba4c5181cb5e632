"""A board's retriever, made on first use: an easy proof pays neither for the index nor for importing NumPy."""

from typing import TYPE_CHECKING

import anyio

from swarm.board import Board
from swarm.plan import Node

if TYPE_CHECKING:
    from swarm.retrieval.retriever import Retriever


class Retrieval:
    def __init__(self, board: Board) -> None:
        self.loaded: Retriever | None = None
        self._board = board
        self._loading = anyio.Lock()

    async def load(self, near: Node) -> "Retriever":
        from swarm.retrieval.index import imported_corpus
        from swarm.retrieval.retriever import Retriever

        board = self._board
        async with self._loading:
            if self.loaded is None:
                self.loaded = Retriever(board, await imported_corpus(board.document, near.goal, board.run.report))
            return self.loaded
