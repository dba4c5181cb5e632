"""Warm Lean servers, one for each set of imports."""

import itertools
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskGroup

from lean_project.cache import Report
from lean_project.document import Document
from lean_project.errors import BadInput
from lean_project.lake import FileSetup
from lean_project.server import LeanServer
from lean_project.source import Source
from lean_project.tasks import background

IDLE_SERVERS = 2

MakeDocument = Callable[[LeanServer, int, FileSetup, Source], Document]


class ServerPool:
    def __init__(self, tasks: TaskGroup, report: Report) -> None:
        self.servers: list[LeanServer] = []  # the last used comes last
        self._tasks = tasks
        self._report = report
        self._documents = itertools.count()
        self._users: Counter[LeanServer] = Counter()

    @asynccontextmanager
    async def open(
        self,
        setup: FileSetup,
        source: Source,
        seconds: float | None = None,
        meanwhile: Callable[[], object] = object,
        make: MakeDocument = Document,
    ) -> AsyncIterator[Document]:
        """Elaborate a file, within `seconds` once the server is built, on a server that has its imports.

        `meanwhile` is called while Lean is at work, so that what the caller must load costs no time of its own.
        """
        document = await self._elaborate(setup, source, seconds, meanwhile, make)
        try:
            yield document
        finally:
            document.close()
            self._users[document.server] -= 1
            self._trim()

    async def _elaborate(
        self,
        setup: FileSetup,
        source: Source,
        seconds: float | None,
        meanwhile: Callable[[], object],
        make: MakeDocument,
    ) -> Document:
        alike = [server for server in reversed(self.servers) if _place(server.setup) == _place(setup)]
        while True:
            server = alike.pop(0) if alike else LeanServer(setup, self._tasks, self._report)
            document = make(server, next(self._documents), setup, source)
            self._users[server] += 1
            status = None
            try:
                await server.start()
                self._tasks.start_soon(_soon, meanwhile)
                with anyio.move_on_after(seconds):
                    status = await document.load()
            finally:
                self.servers = [*(other for other in self.servers if other is not server), server]
                if status != "open":
                    self._users[server] -= 1
            if status == "open":
                return document
            if status == "bad header":
                raise BadInput("\n".join(message.located(setup.path) for message in document.errors))
            if status is None:
                raise TimeoutError

    def _trim(self) -> None:
        for server in [server for server in self.servers if not self._users[server]][:-IDLE_SERVERS]:
            server.stop()
            self.servers.remove(server)
            del self._users[server]


async def _soon(action: Callable[[], object]) -> None:
    await anyio.sleep(0.01)  # for the request to go out first
    action()


def _place(setup: FileSetup) -> object:
    """A server may read only what the file that started it could, so it serves only files that can read the same."""
    return setup.toolchain.prefix, setup.project, set(setup.readable) - {setup.path}, setup.imports_built_at


@asynccontextmanager
async def open_pool(report: Report) -> AsyncIterator[ServerPool]:
    async with background() as tasks:
        yield ServerPool(tasks, report)
