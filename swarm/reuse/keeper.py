"""Puts what a board proves and refutes into the library."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property

import anyio
from msgspec import Struct
from msgspec.structs import replace

from lean_project.cache import digest
from lean_project.server import Lost, Refused
from lean_project.tasks import background
from lemma_store import events
from lemma_store.records import Context, Definition, Example, Lemma, Refutation, Use
from swarm.board import Board
from swarm.plan import Node
from swarm.reuse.shelf import INSTANCE, NAME
from swarm.script import Scripts

FINISHING_SECONDS = 5


class Description(Struct):
    """The reply of `record` in Swarm/Reuse.lean."""

    statement: str
    shape: str
    definitions: tuple[Definition, ...]
    spellings: tuple[Definition, ...]
    topics: tuple[str, ...]
    axioms: tuple[str, ...]
    features: tuple[int, ...]
    premises: tuple[str, ...]
    use: str
    joints: tuple[int, ...]
    triggers: tuple[int, ...]
    outline: str
    types: tuple[str, ...]


def refutation_key(node: Node) -> str:
    """A counterexample names the goal's variables, so it is good only for a goal that names them alike."""
    return digest(node.key, *node.goal.locals)


class Keeper:
    """A proof is stored at once, for its own statement. What other goals need to find it by follows from Lean."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._library = board.run.library
        self._kept: dict[Node, Lemma] = {}
        self._conjectured: set[int] = set()  # the lemmas that were shaped for tactics, by the lab or before
        self._undescribed, self._waiting = anyio.create_memory_object_stream[Node](math.inf)
        self._described = anyio.Event()

    @asynccontextmanager
    async def keeping(self) -> AsyncIterator[None]:
        self._board.listeners.append(self._notice)
        with self._undescribed, self._waiting:
            async with background() as tasks:
                tasks.start_soon(self._describe_all)
                yield
                self._keep_final_scripts()
                self._undescribed.close()
                with anyio.move_on_after(FINISHING_SECONDS):
                    await self._described.wait()
        for hole in self._board.refused:
            for node in self._board.nodes_of(hole):
                self._library.forget(node.key)

    def _notice(self, event: events.Event) -> None:
        if isinstance(event, events.NodeAdded) and event.by in (NAME, *self._board.run.worker_names):
            self._conjectured.add(event.node)
        if not isinstance(event, events.Proved | events.Refuted):
            return
        node = self._board.plan.nodes[event.node]
        if node.kind == "case":
            return
        if isinstance(event, events.Refuted):
            self._library.put(Refutation(refutation_key(node), node.counterexample, node.refutation))
        elif node.origin is None or self._library.get(node.key) is None:
            self._keep(node, Scripts())

    def _keep_final_scripts(self) -> None:
        """Polishing shortens scripts, and a hole may be done without being proved, if it leans on another."""
        scripts = Scripts()
        for node in self._board.plan.nodes.values():
            may_lean = node.kind == "hole" and node.is_open and not node.origin
            if (node in self._kept or may_lean) and scripts.route(node):
                self._keep(node, scripts)

    def _keep(self, node: Node, scripts: Scripts) -> None:
        script, uses = scripts.of(node), tuple(Use(lemma.name, lemma.key) for lemma in scripts.cited(node))
        if node not in self._kept:
            setup = self._board.document.setup
            self._kept[node] = Lemma(
                key=node.key,
                name=node.name,
                statement=node.helper.signature if node.helper else f": {node.goal.statement}",
                script="",
                locals=tuple(node.goal.locals),
                use=node.use,
                toolchain=setup.toolchain.version,
                origin=f"{setup.path}:{node.hole.line}",
                context=self._context,
                offset=node.hole.command.start,
            )
            if self._library.is_lasting:
                self._undescribed.send_nowait(node)
        if script != self._kept[node].script:
            needed = self._board.definitions_for(node, self._kept[node].statement, script)
            added = tuple((definition.name, definition.source) for definition in needed)
            self._kept[node] = replace(self._kept[node], script=script, uses=uses, helper_definitions=added)
            self._library.add(self._kept[node])

    @cached_property
    def _context(self) -> str:
        document = self._board.document
        context = Context(str(document.setup.path), document.source.text.decode())
        self._library.put(context)
        return context.digest

    async def _describe_all(self) -> None:
        async for node in self._waiting:
            await self._describe(node)
        self._described.set()

    def _use(self, node: Node, by_shape: str, scripts: Scripts) -> str:
        """A lemma that adds nothing to a tactic's list only slows it down, and is kept for its instances."""
        if node.id in self._conjectured:
            return INSTANCE if node.use == "fact" and by_shape == "law" else node.use
        routes = list(scripts.routes(node))
        is_corollary = all(len(route.cases) < 2 and "\n" not in str(route.tactic) for route in routes)
        return INSTANCE if is_corollary and scripts.cited(node) else by_shape

    async def _describe(self, node: Node) -> None:
        scripts = Scripts()
        if not scripts.route(node):
            return  # its proof was taken back
        helpers = [lemma.helper for lemma in scripts.cited(node) if lemma.helper]
        params = {
            "script": scripts.of(node),
            "constants": sorted({name for route in scripts.routes(node) for name in route.constants}),
            "signature": node.helper.signature if node.helper else None,
        }
        try:
            found = await self._board.document.query(node.goal, "record", params, Description)
        except (Lost, Refused):
            return  # it stays stored for its own statement
        inherited = (self._library.get(use.key) for use in self._kept[node].uses)
        self._kept[node] = replace(
            self._kept[node],
            statement=found.statement,
            shape=found.shape,
            definitions=found.definitions,
            spellings=found.spellings,
            topics=found.topics,
            joints=found.joints,
            triggers=found.triggers,
            outline=found.outline,
            types=found.types,
            use=self._use(node, found.use, scripts),
            axioms=tuple(sorted({*found.axioms, *(axiom for lemma in inherited if lemma for axiom in lemma.axioms)})),
        )
        self._library.add(self._kept[node])
        if premises := (*found.premises, *(helper.name for helper in helpers)):
            self._library.put(Example(node.key, found.features, premises))
