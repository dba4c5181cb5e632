"""The symbolic workers of a file."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from swarm.board import Board
from swarm.reuse.keeper import Keeper
from swarm.workers.indexer import Indexer
from swarm.workers.librarian import Librarian
from swarm.workers.prover import Prover
from swarm.workers.steps import steps_of
from swarm.workers.worker import Worker


@asynccontextmanager
async def open_workers(board: Board) -> AsyncIterator[list[Worker]]:
    workers: list[Worker] = [
        Librarian(board),
        Indexer(board),
        await Prover.create(board, steps_of(board.run.adapter)),
    ]
    async with Keeper(board).keeping():
        yield workers
