"""Remembers symbolic searches that found nothing, so that the same search is not paid for twice."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec

from lean_project.cache import digest
from lean_project.premises import Module
from lean_project.server import Lost, Refused
from lemma_store.records import Failure
from swarm.board import Board
from swarm.plan import Node
from swarm.script import Scripts

SKIPPED = (
    "the same search failed before, so it was skipped; "
    "a longer --timeout, another --seed or `swarm library prune --failures` makes it run again"
)
# A search that is over this soon costs little to repeat, and then reports where it got stuck.
WORTH_SECONDS = 3


class FailedSearches:
    """`seconds` is the time for the whole file. Each goal counts as having had an equal share of it."""

    def __init__(self, board: Board, seconds: float) -> None:
        self._board = board
        self._library = board.run.library
        self._seconds = round(seconds, 1)
        self._imports: str | None = None

    async def among(self, goals: Sequence[Node]) -> list[Node]:
        failed = []
        for node in goals:
            searchers = self._library.failed_searchers(node.key, self._seconds / len(goals))
            if searchers and await self._searcher(node) in searchers:
                failed.append(node)
        return failed

    async def remember(self, goals: Sequence[Node], spent: float) -> None:
        failed = [node for node in goals if node.is_open and not Scripts().route(node)]
        for node in failed if spent >= WORTH_SECONDS and self._library.is_lasting else ():
            # One that never got a turn has not failed.
            if node.tried and (searcher := await self._searcher(node)):
                self._library.add_failure(Failure(node.key, searcher, self._seconds / len(failed)))

    async def _searcher(self, node: Node) -> str | None:
        """A digest of what the search has to work with: the program, its settings, and the theorems in reach."""
        board, settings = self._board, self._board.run.settings
        if self._imports is None:
            try:
                modules = await board.document.query(node.goal, "modules", None, list[Module])
            except (Lost, Refused):
                return None
            self._imports = digest(*(module.fingerprint for module in modules))
        chosen = (settings.seed, settings.heartbeats, settings.worker_count, settings.allowed_axioms, node.goal.lists)
        lemmas = sorted(lemma.shape for lemma in await board.shelf.related(node))
        lemmas += [lemma.shape for lemma in await board.shelf.analogues(node)]
        versions = (_program(), board.run.adapter.digest, board.document.setup.toolchain.githash)
        return digest(*versions, self._imports, msgspec.json.encode(chosen, order="sorted"), *lemmas)


@cache
def _program() -> str:
    """Two builds can have the same version number."""
    import lean_project
    import swarm

    folders = (Path(package.__path__[0]) for package in (swarm, lean_project))
    files = (file for folder in folders for pattern in ("*.py", "*.lean") for file in sorted(folder.rglob(pattern)))
    return digest(*(file.read_bytes() for file in files))
