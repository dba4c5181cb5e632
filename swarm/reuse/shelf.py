"""Brings stored lemmas onto a board: in the file's own names, and as candidates that Lean has yet to accept."""

from collections.abc import Sequence
from functools import cached_property

import anyio
from msgspec import Struct

from lean_project.document import DEFAULT_HEARTBEATS, BadStatement
from lean_project.server import Lost, Refused
from lemma_store.records import Definition, Lemma
from swarm.board import Board
from swarm.plan import Node

NAME = "library"
INSTANCE = "instance"  # the `use` of a lemma that tactics are not given
REPLAY_SECONDS = 30  # or half of the time-out, so that a bad row leaves time to search

Renames = Sequence[tuple[str, str]]


class Subject(Struct, frozen=True):
    """What a goal is about: the `shape` and `topics` that a lemma of use to it would have."""

    shape: str
    topics: tuple[str, ...]
    joints: frozenset[int] = frozenset()
    outline: str = ""
    types: tuple[str, ...] = ()
    is_about_imports: bool = False  # some imported function or relation is among them


class Shelf:
    def __init__(self, board: Board) -> None:
        self.promised: dict[Node, Lemma] = {}  # stated on the board, with a proof that has not been replayed
        self.offered: dict[Node, Lemma] = {}  # all that were served for tactics to use
        self._board = board
        self._library = board.run.library
        self._subjects: dict[Node, Subject] = {}
        self._served: dict[str, Node] = {}

    async def subject(self, node: Node) -> Subject:
        if node not in self._subjects:
            try:
                self._subjects[node] = await self._board.document.query(node.goal, "subject", None, Subject)
            except (Lost, Refused):
                return Subject(node.key, ())
        return self._subjects[node]

    async def related(self, node: Node) -> list[Lemma]:
        """Lemmas about nothing but what the goal rests on, and that the file does not state itself."""
        topics = set((await self.subject(node)).topics)
        stated = {name.rpartition(".")[2] for name in node.goal.lists.get("theorems", ())}
        found = {
            lemma.shape: lemma
            for lemma in reversed(self._library.about(sorted(topics)))
            if topics.issuperset(lemma.topics) and lemma.key not in self._hole_keys and base_name(lemma) not in stated
        }
        return list(reversed(found.values()))

    async def has_laws(self, node: Node) -> bool:
        """Whether some lemma about the goal's definitions needed a helper definition."""
        about = self._library.about(sorted((await self.subject(node)).topics))
        return any(lemma.helper_definitions and lemma.definitions for lemma in about)

    async def analogues(self, node: Node) -> list[Lemma]:
        """Other statements that are written like the goal, the latest first."""
        subject = await self.subject(node)
        alike = self._library.outlined(subject.outline) if subject.outline else []
        return [lemma for lemma in alike if lemma.shape != subject.shape]

    async def serve(self, lemma: Lemma, near: Node) -> Node | None:
        """State the lemma, if its definitions are here unchanged. Its proof is replayed when a route needs it."""
        board = self._board
        if (served := self._served.get(lemma.key)) and served in board.lemmas_for(near):
            return served
        statement = await self._translated(lemma, near, needs=lemma.definitions)
        if statement is None or self._library.closure(lemma.key) is None:
            return None
        try:
            node = await board.propose(statement, near=near, name=base_name(lemma), by=NAME)
        except BadStatement:
            return None
        if node.is_open and node not in self.promised:
            self.promised[node] = lemma
            node.origin, node.use = lemma.origin, lemma.use
        if lemma.use != INSTANCE:
            self.offered[node] = lemma
        self._served[lemma.key] = node
        return node

    async def replay(self, node: Node, lemma: Lemma) -> int:
        """Try a stored proof of the node's very statement. Returns the heartbeats that it took."""
        timeout = self._board.run.settings.timeout
        with anyio.move_on_after(timeout / 2 if timeout else REPLAY_SECONDS):
            if self._library.closure(lemma.key) is not None:
                return await self._replay(node, lemma, ())
        return 0

    async def redeem(self, node: Node) -> bool:
        """Replay the proof of a served lemma now, and say whether it is proved."""
        if lemma := self.promised.get(node):
            await self.replay(node, lemma)
            self.withdraw(node)
        return node.state == "proved"

    def withdraw(self, node: Node) -> None:
        """Its proof has had its chance. If that failed, it is a conjecture like any other."""
        if self.promised.pop(node, None) and node.is_open and not node.routes:
            node.origin = None
            self._board.knowledge += 1

    async def _replay(self, node: Node, lemma: Lemma, above: tuple[Node, ...]) -> int:
        effort, helpers = 0, {}
        for use in lemma.uses:
            stored = self._library.get(use.key)
            helper = await self.serve(stored, node) if stored else None
            if stored is None or helper is None or helper in (*above, node):
                return effort
            if helper in self.promised and helper.is_open:
                effort += await self._replay(helper, stored, (*above, node))
                self.withdraw(helper)
            helpers[use.name] = helper
        script = await self.script(lemma, node, [(name, helper.name) for name, helper in helpers.items()])
        if script is None:
            return effort
        result = await self._board.attempt(
            node,
            script,
            by=NAME,
            step=NAME,
            lemmas=list(helpers.values()),
            heartbeats=DEFAULT_HEARTBEATS,
            closes=True,
            origin=lemma.origin,
        )
        if result.route:
            self._library.count_hit(lemma.key)
        return effort + result.attempt.heartbeats

    async def script(self, lemma: Lemma, node: Node, renames: Renames) -> str | None:
        """The lemma's proof in the node's names. None if it does not parse."""
        opening, for_locals = _adapted(lemma.locals, node.goal.locals)
        script = await self._translated(lemma, node, is_script=True, renames=[*for_locals, *renames])
        return script and opening + script

    async def statement(self, lemma: Lemma, near: Node, renames: Renames) -> str | None:
        """Whatever its names mean here."""
        return await self._translated(lemma, near, renames=renames)

    async def _translated(
        self,
        lemma: Lemma,
        near: Node,
        *,
        is_script: bool = False,
        needs: Sequence[Definition] = (),
        renames: Renames = (),
    ) -> str | None:
        """None if it does not parse, or one of the definitions that it `needs` is missing or has changed."""
        params = {
            "is_script": is_script,
            "text": lemma.script if is_script else lemma.statement,
            "needs": needs,
            "spellings": lemma.spellings,
            "renames": renames,
        }
        helper_names = (name.rpartition(".")[2] for name, _ in lemma.helper_definitions)
        needs_helpers = is_script or any(name in lemma.statement for name in helper_names)
        try:
            for name, source in lemma.helper_definitions if needs_helpers else ():
                await self._board.define(name, source, near=near, by=NAME)
            return await self._board.document.query(near.goal, "translate", params, str) or None
        except (Lost, Refused, BadStatement):
            return None

    @cached_property
    def _hole_keys(self) -> set[str]:
        return {goal.key for hole in self._board.document.holes for goal in hole.gap.goals}


def base_name(lemma: Lemma) -> str:
    return lemma.name.rpartition(".")[2]


def _adapted(then: Sequence[str], now: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    """The same statement may begin with other names for its variables, and with more or fewer of them introduced."""
    renames = {new: f"{new}_" for new in now[: len(then)] if new not in then} | dict(zip(then, now, strict=False))
    renames |= {old: f"{old}_" for old in then[len(now) :] if old in now}
    opening = ""
    if len(then) > len(now):
        opening = f"intro {' '.join(renames.get(old, old) for old in then[len(now) :])}\n"
    elif len(now) > len(then):
        opening = f"revert {' '.join(now[len(then) :])}\n"
    return opening, list(renames.items())
