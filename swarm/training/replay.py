"""Makes a search that is limited in heartbeats cheap to run again: files stay open, and no answer is worked out twice.

Only answers are stored, never a decision of the search, so any adapter can use them. It is charged as if they were new.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import anyio
import msgspec

from lean_project.cache import Report, digest
from lean_project.lake import FileSetup
from lean_project.messages import Goal
from lean_project.pool import IDLE_SERVERS, Pool
from lean_project.remembering import RememberingDocument
from lean_project.source import Source
from lemma_store.database import Database, Schema
from swarm import lab
from swarm.home import home
from swarm.lab.client import Conjecture, Lab, optional
from swarm.lab.messages import Advice, Explore, Generalise, Invariant, Law, Manner, Tested

T = TypeVar("T")
SCHEMA = Schema(
    "cache of attempts",
    application_id=0x53574154,
    migrations=("CREATE TABLE replies (key TEXT UNIQUE, reply BLOB)",),
)
MOST_REPLIES = 500_000  # under a gigabyte; the oldest go when a training starts
OPEN_FILES = 400


class StoredReplies:
    def __init__(self, database: Database) -> None:
        self._database = database
        database.execute("DELETE FROM replies WHERE rowid <= (SELECT max(rowid) FROM replies) - ?", MOST_REPLIES)

    def get(self, key: str) -> bytes | None:
        return next((row[0] for row in self._database.execute("SELECT reply FROM replies WHERE key = ?", key)), None)

    def put(self, key: str, reply: bytes) -> None:
        self._database.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", key, reply)


class RememberingLab(Lab):
    """Its first answer about a goal stands. A second could differ only by the luck of its random tests."""

    _document: RememberingDocument

    async def test(self, goal: Goal, tests: int = 300, largest: int = 6) -> Tested:
        return await self._once(["test", tests, largest], [goal], partial(super().test, goal, tests, largest), Tested)

    async def invariant(self, goal: Goal, loop: int, manner: Manner) -> Invariant | None:
        ask = partial(super().invariant, goal, loop, manner)
        return await self._once(["invariant", loop, manner], [goal], ask, optional(Invariant))

    async def contents(self, goal: Goal, measures: Sequence[str]) -> list[Law]:
        return await self._once(["contents", measures], [goal], partial(super().contents, goal, measures), list[Law])

    async def advise(self, goal: Goal, steps: int) -> Advice | None:
        return await self._once(["advise", steps], [goal], partial(super().advise, goal, steps), optional(Advice))

    async def _conjectures(
        self, kind: type[Explore | Generalise], goal: Goal, context: Sequence[Goal], avoid: Sequence[Goal]
    ) -> list[Conjecture]:
        ask = partial(super()._conjectures, kind, goal, context, avoid)
        return await self._once([kind.__name__, len(context)], [goal, *context, *avoid], ask, list[Conjecture])

    async def _once(self, question: object, goals: Sequence[Goal], ask: Callable[[], Awaitable[T]], kind: type[T]) -> T:
        key, replies = self._document.key([_lab_sources(), self._start, question], goals), self._document.replies
        if stored := replies.get(key):
            return msgspec.json.decode(stored, type=kind)
        lives = self._lives
        answer = await ask()
        if 0 < lives == self._lives:  # a crash or a time-out is no answer
            replies.put(key, msgspec.json.encode(answer))
        return answer


@cache
def _lab_sources() -> str:
    return digest(*(file.read_bytes() for file in sorted(Path(lab.__path__[0]).glob("*.py"))))


class OpenFiles:
    def __init__(self, pool: Pool, replies: StoredReplies) -> None:
        self._pool, self._make = pool, partial(RememberingDocument, replies)
        self._open: OrderedDict[Path, tuple[RememberingDocument, AsyncExitStack]] = OrderedDict()
        self._users = Counter[Path]()
        self._opening = defaultdict[Path, anyio.Lock](anyio.Lock)

    @asynccontextmanager
    async def open(self, setup: FileSetup, source: Source) -> AsyncIterator[RememberingDocument]:
        path = setup.path
        self._users[path] += 1
        try:
            async with self._opening[path]:
                if path not in self._open:
                    stack = AsyncExitStack()
                    document = await stack.enter_async_context(self._pool.open(setup, source, make=self._make))
                    assert isinstance(document, RememberingDocument)
                    self._open[path] = document, stack
                    await self._make_room()
            self._open.move_to_end(path)
            yield self._open[path][0]
        finally:
            self._users[path] -= 1
        if not self._users[path]:
            self._open[path][0].rest()

    async def _make_room(self) -> None:
        """An open file keeps its server alive, and with Mathlib each server takes gigabytes."""
        for path in list(self._open):
            servers = {document.server for document, _ in self._open.values()}
            if len(self._open) <= OPEN_FILES and len(servers) <= IDLE_SERVERS + 1:
                return
            if path in self._open and not self._users[path]:
                await self._open.pop(path)[1].aclose()

    async def aclose(self) -> None:
        while self._open:
            await self._open.popitem()[1][1].aclose()


@asynccontextmanager
async def open_files(pool: Pool, report: Report) -> AsyncIterator[OpenFiles]:
    with closing(Database(home() / "attempts.db", SCHEMA)) as database:
        database.on_full = report
        files = OpenFiles(pool, StoredReplies(database))
        try:
            yield files
        finally:
            await files.aclose()
