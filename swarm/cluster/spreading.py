"""Spreads the requests on a file over the nodes.

A goal remembers the request that made it, so any server can make it again. That is how work survives a crash on one
machine, and here it is also how work moves between nodes. A node keeps nothing that the run needs.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

from lean_project.document import Document, Recipe
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.lake import FileSetup
from lean_project.pool import Make
from lean_project.server import LeanServer, Lost, Refused
from lean_project.source import Source
from swarm.cluster.likeness import Likeness, compiled_imports
from swarm.cluster.nodes import Node

T = TypeVar("T")


class ClusterPool:
    def __init__(self, nodes: Sequence[Node], tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._nodes = nodes
        self._checking = anyio.Lock()
        self._checked: dict[str, dict[str, int | None]] = {}  # for each Lean, the imports that the nodes share

    @asynccontextmanager
    async def open(
        self, setup: FileSetup, source: Source, seconds: float | None = None, make: Make = Document
    ) -> AsyncIterator[Document]:
        await self._check(setup)
        document = make(setup, source)
        async with aclosing(Spread(document, self._nodes, self._tasks)) as spread:
            document.dispatcher = spread
            await spread.settle(seconds)
            yield document

    async def _check(self, setup: FileSetup) -> None:
        async with self._checking:
            wanted = await anyio.to_thread.run_sync(lambda: Likeness.here(setup.toolchain, compiled_imports(setup)))
            if wanted.lean in self._checked and wanted.imports.items() <= self._checked[wanted.lean].items():
                return
            async with anyio.create_task_group() as checks:
                for node in self._nodes:
                    if not node.fault:
                        checks.start_soon(node.check, setup, wanted)
            self._checked.setdefault(wanted.lean, {}).update(wanted.imports)


class Spread:
    """A document is open on one node at first, and on one more whenever an attempt finds those all busy."""

    def __init__(self, document: Document, nodes: Sequence[Node], tasks: TaskGroup) -> None:
        self._document = document
        self._nodes = nodes
        self._tasks = tasks
        self._unasked = list(nodes)
        self._seats: dict[Node, LeanServer] = {}  # where it is open
        self._cores = anyio.CapacityLimiter(1)  # of those nodes, so that a run's first attempts do not all go to one
        self._coming: dict[Node, anyio.CancelScope] = {}  # where it is being opened
        self._served = AsyncExitStack()
        self._settling = anyio.Lock()

    async def settle(self, seconds: float | None = None) -> None:
        """Have it open on some node that is alive."""
        async with self._settling:
            while not self._live():
                if node := self._next_node():
                    try:
                        await self._open_on(node, seconds)
                    except Lost:
                        if not node.fault:
                            raise
                elif self._coming:
                    await anyio.sleep(0.05)
                else:
                    faults = "\n".join(node.fault or f"Node {node.name} could not open it" for node in self._nodes)
                    raise EnvironmentFailure(f"no node of the cluster is left to work on it\n{faults}")

    async def aclose(self) -> None:
        for scope in self._coming.values():
            scope.cancel()
        for node in self._nodes:
            node.documents.discard(self._document)
        await self._served.aclose()

    async def perform(self, recipe: Recipe, reply: type[T], seconds: float | None) -> T:
        if recipe.method != "run":
            return await self._perform_somewhere(recipe, reply, seconds)
        free = sum(node.cores - node.busy for node in self._live()) - self._cores.statistics().tasks_waiting
        if free + sum(node.cores for node in self._coming) <= 0 and (node := self._next_node()):
            self._coming[node] = anyio.CancelScope()
            self._tasks.start_soon(self._spread, node, self._coming[node])
        async with self._cores:
            return await self._perform_somewhere(recipe, reply, seconds)

    async def _perform_somewhere(self, recipe: Recipe, reply: type[T], seconds: float | None) -> T:
        while True:
            if not self._live():
                await self.settle()
            node = min(self._live(), key=lambda node: self._distance(node, recipe))
            node.busy += 1
            try:
                result = await self._document.perform_on(self._seats[node], recipe, reply, seconds)
            except Lost:
                if not node.fault:
                    raise  # the request itself kills Lean
                self._count_cores()
            else:
                node.served += 1
                return result
            finally:
                node.busy -= 1

    def _distance(self, node: Node, recipe: Recipe) -> tuple[bool, int, float]:
        """An attempt goes to a free core, and a question, being quick, to a server that has its goal."""
        missing = self._document.missing_on(self._seats[node], recipe)
        return recipe.method == "run" and node.busy >= node.cores, missing, node.busy / node.cores

    def _live(self) -> list[Node]:
        return [node for node in self._seats if not node.fault]

    def _count_cores(self) -> None:
        self._cores.total_tokens = max(1, sum(node.cores for node in self._live()))

    def _next_node(self) -> Node | None:
        usable = (node for node in self._unasked if not node.fault)
        if node := min(usable, key=lambda node: (len(node.documents) + node.busy) / node.cores, default=None):
            self._unasked.remove(node)
            node.documents.add(self._document)
        return node

    async def _spread(self, node: Node, scope: anyio.CancelScope) -> None:
        with scope, suppress(Lost, Refused, BadInput):  # the search goes on where the file is open already
            await self._open_on(node)
        del self._coming[node]

    async def _open_on(self, node: Node, seconds: float | None = None) -> None:
        serving = node.pool.serving(self._document, seconds)
        self._seats[node] = await self._served.enter_async_context(serving)
        self._count_cores()
