"""Warm Lean servers, one for each set of imports."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from lean_project.cache import Report
from lean_project.document import Document
from lean_project.errors import BadInput
from lean_project.lake import FileSetup
from lean_project.process import open_channel
from lean_project.server import PROGRAM, Connect, LeanServer
from lean_project.source import Source
from lean_project.tasks import background

IDLE_SERVERS = 2

Make = Callable[[FileSetup, Source], Document]


class Pool(Protocol):
    def open(
        self, setup: FileSetup, source: Source, seconds: float | None = None, make: Make = Document
    ) -> AbstractAsyncContextManager[Document]:
        """Elaborate a file, within `seconds` once the server is built, on a server that has its imports."""
        ...


class ServerPool:
    """The servers of one machine."""

    def __init__(self, tasks: TaskGroup, connect: Connect) -> None:
        self.servers: list[LeanServer] = []  # the last used comes last
        self._tasks = tasks
        self._connect = connect
        self._users: Counter[LeanServer] = Counter()

    @asynccontextmanager
    async def open(
        self, setup: FileSetup, source: Source, seconds: float | None = None, make: Make = Document
    ) -> AsyncIterator[Document]:
        document = make(setup, source)
        async with self.serving(document, seconds):
            yield document

    @asynccontextmanager
    async def serving(self, document: Document, seconds: float | None = None) -> AsyncIterator[LeanServer]:
        server = await self._load(document, seconds)
        try:
            yield server
        finally:
            document.close(server)
            self._users[server] -= 1
            self._trim()

    async def _load(self, document: Document, seconds: float | None) -> LeanServer:
        setup, tried = document.setup, set[LeanServer]()
        while True:
            # One that has crashed would take this file's imports, and its own files could not come back to it.
            others = (s for s in reversed(self.servers) if s not in tried and (s.pid or not s.generation))
            alike = (other for other in others if other.setup.place == setup.place)
            server = next(alike, None) or LeanServer(setup, self._tasks, self._connect)
            tried.add(server)
            # Listed before it has started, so that files which are opened together share it.
            self.servers = [*(other for other in self.servers if other is not server), server]
            self._users[server] += 1
            status = None
            try:
                await server.start()
                with anyio.fail_after(seconds):
                    status = await document.load(server)
            finally:
                if status != "open":
                    self._users[server] -= 1
            if status == "open":
                return server
            if status == "bad header":
                raise BadInput("\n".join(message.located(setup.path) for message in document.errors))

    def _trim(self) -> None:
        for server in [server for server in self.servers if not self._users[server]][:-IDLE_SERVERS]:
            server.stop()
            self.servers.remove(server)
            del self._users[server]


@asynccontextmanager
async def open_pool(report: Report) -> AsyncIterator[ServerPool]:
    async with background() as tasks:
        yield ServerPool(tasks, lambda setup: open_channel(setup, PROGRAM, report))
