from pathlib import Path

import pytest

from lean_project.lake import setup_file
from lean_project.pool import open_pool
from lean_project.source import Source
from lemma_store.library import Library
from swarm.board import Board
from swarm.find_adapter import find_adapter
from swarm.lab.client import open_lab
from swarm.lab.policy import LabPolicy
from swarm.run import Run
from swarm.settings import Settings


@pytest.fixture(scope="session")
def definitions():
    return Path(__file__).with_name("Definitions.lean").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
async def board(tmp_path_factory, definitions):
    path = tmp_path_factory.mktemp("lab") / "File.lean"
    path.write_text(definitions + "\ntheorem here : True := sorry\n", encoding="utf-8")
    async with open_pool(print) as pool, pool.open(await setup_file(path, print), Source.read(path)) as document:
        assert not document.errors
        with Library(None) as library:
            run = Run(Settings(), find_adapter("default"), library, pool, record=lambda event: None)
            yield Board(run, str(path), document)


@pytest.fixture(scope="module")
def stated(board):
    """The node of a statement about the definitions."""
    (near,) = board.nodes_of(board.document.holes[0])

    async def state(statement):
        return await board.propose(statement, near=near, name="claim", by="test")

    return state


@pytest.fixture(scope="module")
async def lab(board):
    async with open_lab(board.document, LabPolicy(), 0, pytest.fail) as lab:
        yield lab
