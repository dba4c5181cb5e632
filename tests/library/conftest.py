from contextlib import asynccontextmanager

import pytest

from lean_project.lake import setup_file
from lean_project.pool import open_pool
from lean_project.source import Source
from lemma_store.library import Library
from swarm.board import Board
from swarm.find_adapter import find_adapter
from swarm.reuse.keeper import Keeper
from swarm.run import Run
from swarm.settings import Settings


@pytest.fixture(scope="module")
async def pool():
    async with open_pool(print) as pool:
        yield pool


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library.db") as library:
        yield library


@pytest.fixture
def open_board(pool, library, tmp_path):
    """A board for a text, and the nodes of its holes. Nothing searches, so a proof is the test's or the library's."""

    @asynccontextmanager
    async def opened(text, **settings):
        path = tmp_path / "File.lean"
        path.write_text(text, encoding="utf-8")
        run = Run(Settings(**settings), find_adapter("bare"), library, pool, record=lambda event: None)
        async with pool.open(await setup_file(path, print), Source.read(path)) as document:
            assert not document.errors
            board = Board(run, str(path), document)
            async with Keeper(board).keeping():
                yield board, *(node for hole in document.holes for node in board.nodes_of(hole))

    return opened
