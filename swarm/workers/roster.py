"""The symbolic workers of a file."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lemma_store.events import Notice
from swarm.board import Board
from swarm.lab.client import Lab, open_lab
from swarm.lab.policy import LabPolicy
from swarm.reuse.keeper import Keeper
from swarm.workers.citer import Citer
from swarm.workers.explorer import Explorer
from swarm.workers.generaliser import Generaliser
from swarm.workers.indexer import Indexer
from swarm.workers.instantiator import Instantiator
from swarm.workers.invariants import InvariantFinder
from swarm.workers.librarian import Librarian
from swarm.workers.modeller import Modeller
from swarm.workers.prover import Prover
from swarm.workers.refuter import Refuter
from swarm.workers.steps import steps_of
from swarm.workers.worker import Worker


@asynccontextmanager
async def open_workers(board: Board, lab_kind: type[Lab] = Lab) -> AsyncIterator[list[Worker]]:
    run, steps = board.run, steps_of(board.run.adapter)
    policy = run.adapter.section("lab", LabPolicy)
    async with open_lab(
        board.document, policy, run.settings.seed, lambda text: board.emit(Notice(text)), lab_kind, run.spares
    ) as lab:
        lab.on_waiting = lambda goes_on: board.on_waiting(goes_on)
        workers: list[Worker] = [
            Librarian(board),
            Indexer(board),
            await Prover.create(board, steps),
            Citer(board, steps),
            Refuter(board, lab),
            Explorer(board, lab, steps),
            Generaliser(board, lab, steps),
            InvariantFinder(board, lab, steps),
            Instantiator(board, lab, steps),
            Modeller(board, lab, steps),
        ]
        async with Keeper(board).keeping():
            yield workers
