"""Looks each hole and lemma up in the library before anyone searches for it, and serves lemmas that may help."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from lemma_store.records import Lemma
from swarm.board import Board
from swarm.plan import Node
from swarm.reuse.analogy import follow_analogue
from swarm.reuse.keeper import refutation_key
from swarm.reuse.shelf import INSTANCE, NAME
from swarm.workers.conjectures import statements_above
from swarm.workers.worker import Move

INSTANCE_HEARTBEATS = 500
# The first is tried on every lemma. The others read better, and are tried when it works.
INSTANCE_SCRIPTS = ("intros\napply {} <;> assumption", "apply {} <;> assumption", "apply {}")
REVERSED_INSTANCE_SCRIPTS = ("intros\nsymm\napply {} <;> assumption", "symm\napply {}")


class LibraryPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    cost: float = 0.1  # of serving lemmas about a hole's definitions
    due: int = 60  # the heartbeats spent on the hole after which that waits no longer
    analogue_cost: float = 0.2  # of following the proof of a statement that is written alike
    lemmas: int = 24  # served for one hole, about definitions from outside Lean's core
    core_lemmas: int = 6  # and about the core's alone


class Librarian:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._library = board.run.library
        self._policy = board.run.adapter.section("library", LibraryPolicy)
        self._asked: set[Node] = set()
        self._analogues: dict[Node, Lemma] = {}

    def moves(self, node: Node) -> Iterator[Move]:
        if node.kind != "case" and node not in self._asked:
            self._asked.add(node)
            yield Move(NAME, -10, partial(self.recall, node), blocking=True)
            if self._library.is_lasting:
                yield Move(
                    (NAME, "related"), self._policy.cost, partial(self._serve_related, node), due=self._policy.due
                )
        if analogue := self._analogues.pop(node, None):
            follow = partial(follow_analogue, self._board, node, analogue)
            yield Move((NAME, "analogue"), self._policy.analogue_cost, follow, due=self._policy.due)

    async def recall(self, node: Node) -> int:
        """Replay a stored proof or refutation of the node's very statement."""
        shelf, effort, tried = self._board.shelf, 0, set[str]()

        async def replay(*lemmas: Lemma | None) -> None:
            nonlocal effort
            for lemma in lemmas:
                if lemma and node.is_open and lemma.key not in tried:
                    tried.add(lemma.key)
                    effort += await shelf.replay(node, lemma)

        await replay(shelf.promised.get(node), self._library.get(node.key))
        if node.is_open and (refutation := self._library.refutation(refutation_key(node))):
            attempt = await self._board.refute(
                node, refutation.script, counterexample=refutation.counterexample, by=NAME
            )
            effort += attempt.heartbeats
        if node.is_open and self._library.is_lasting:
            await replay(*self._library.shaped((await shelf.subject(node)).shape))
            if alike := await shelf.analogues(node):
                self._analogues[node] = alike[0]
        shelf.withdraw(node)
        return effort

    async def _serve_related(self, node: Node) -> int:
        board, policy = self._board, self._policy
        joints = (await board.shelf.subject(node)).joints
        related = sorted(await board.shelf.related(node), key=lambda lemma: len(lemma.statement))
        general = [lemma for lemma in related if joints.issuperset(lemma.joints)]
        useful = dict.fromkeys([*general, *(lemma for lemma in related if lemma.use != INSTANCE)])
        chosen = [lemma for lemma in useful if lemma.definitions][: policy.lemmas]
        chosen += [lemma for lemma in useful if not lemma.definitions][: policy.core_lemmas]
        effort, known = 0, len(board.shelf.offered)
        for lemma in chosen:
            served = await board.shelf.serve(lemma, node) if node.is_open else None
            if served and served.is_citable and lemma in general and served not in statements_above(board, node):
                for scripts in (INSTANCE_SCRIPTS, REVERSED_INSTANCE_SCRIPTS):
                    effort += await self._as_instance(node, served, scripts)
        board.knowledge += len(board.shelf.offered) > known
        return effort

    async def _as_instance(self, node: Node, general: Node, templates: tuple[str, ...]) -> int:
        board, effort, proof = self._board, 0, None
        for template in templates:
            script = template.format(general.name)
            attempt = await board.try_out(node.goal, script, [general], INSTANCE_HEARTBEATS, closes=True)
            effort += attempt.heartbeats
            if not attempt.succeeded:
                break
            proof = script
        if proof:
            await board.attempt(node, proof, by=NAME, step=NAME, lemmas=[general], closes=True)
            effort += await self.recall(general)
        return effort
