"""Stores each proved hole and lemma, and replays what the library already has."""

from collections.abc import Iterator
from functools import partial

from lean_project.document import BadStatement
from lemma_store import events
from lemma_store.records import Lemma, Use
from swarm.board import Board
from swarm.plan import Node
from swarm.script import Scripts
from swarm.workers.worker import Move

NAME = "library"


class Librarian:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._asked: set[Node] = set()
        board.listeners.append(self._notice)

    def moves(self, node: Node) -> Iterator[Move]:
        if node.kind != "case" and node not in self._asked:
            self._asked.add(node)
            if closure := self._board.run.library.closure(node.key):
                yield Move(NAME, -10, partial(self._replay, node, closure), blocking=True)

    def store(self, node: Node) -> None:
        scripts = Scripts()
        uses = tuple(Use(lemma.name, lemma.key) for lemma in scripts.cited(node))
        toolchain = self._board.document.setup.toolchain.version
        origin = f"{self._board.document.setup.path}:{node.hole.line}"
        self._board.run.library.add(
            Lemma(
                key=node.key,
                name=node.name,
                statement=node.goal.statement,
                script=scripts.of(node),
                uses=uses,
                toolchain=toolchain,
                origin=origin,
            )
        )

    async def _replay(self, node: Node, closure: list[Lemma]) -> int:
        board, effort = self._board, 0
        helpers: list[Node] = []
        for stored in closure:
            try:
                is_goal = stored is closure[-1]
                target = (
                    node if is_goal else await board.propose(stored.statement, near=node, name=stored.name, by=NAME)
                )
            except BadStatement:
                break
            if target.is_open:
                result = await board.attempt(target, stored.script, by=NAME, lemmas=helpers, origin=stored.origin)
                effort += result.attempt.heartbeats
            helpers.append(target)
        return effort

    def _notice(self, event: events.Event) -> None:
        if isinstance(event, events.Proved):
            node = self._board.plan.nodes[event.node]
            if node.kind != "case" and node.origin is None:
                self.store(node)
