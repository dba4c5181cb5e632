"""The client of one warm Lean server: concurrent requests, cancellation, and a restart after a crash or a hang."""

import itertools
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup

from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup
from lean_project.process import ChannelClosed

PROGRAM = "Swarm.Server"
GRACE_SECONDS = 5  # for a cancelled request to notice
WATCH_SECONDS = 0.5

T = TypeVar("T")


class Lost(EnvironmentFailure):
    """Lean stopped before it answered."""


class Refused(EnvironmentFailure):
    """Lean answered a request with an error."""


class Line(Protocol):
    """To a server's process, on this machine or another. Raises `ChannelClosed` once that has stopped."""

    pid: int

    async def send(self, message: bytes) -> None: ...

    async def receive(self) -> bytes: ...

    def kill(self) -> None: ...


Connect = Callable[[FileSetup], AbstractAsyncContextManager[Line]]  # starts a process, and ends it with the block


class _Reply(msgspec.Struct):
    id: int
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: str | None = None


@dataclass
class _Pending:
    answered: anyio.Event = field(default_factory=anyio.Event)
    reply: _Reply | None = None
    abandoned_at: float | None = None


_REPLIES = msgspec.json.Decoder(_Reply)


class LeanServer:
    """Starts its process when first asked something, and again when asked after that has died."""

    def __init__(self, setup: FileSetup, tasks: TaskGroup, connect: Connect) -> None:
        self.setup = setup
        self.generation = 0  # what was saved in an earlier generation is gone
        self._tasks = tasks
        self._connect = connect
        self._channel: Line | None = None
        self._starting = anyio.Lock()
        self._ids = itertools.count()
        self._pending: dict[int, _Pending] = {}
        self._cause = ""
        self._retrying = anyio.Lock()

    @property
    def pid(self) -> int | None:
        return self._channel.pid if self._channel else None

    async def start(self) -> Line:
        if self._channel is None:
            async with self._starting:
                if self._channel is None:
                    await self._tasks.start(self._serve)
        if self._channel is None:
            raise Lost(self._cause)
        return self._channel

    def stop(self, cause: str = "Lean was stopped") -> None:
        if self._channel:
            self._cause = cause
            self._channel.kill()

    async def request(self, method: str, params: Mapping[str, object], reply: type[T]) -> T:
        channel = await self.start()
        number, pending = next(self._ids), _Pending()
        self._pending[number], is_sent = pending, False
        try:
            await channel.send(msgspec.json.encode({"id": number, "method": method, "params": params}))
            is_sent = True
            await pending.answered.wait()
        except ChannelClosed:
            await pending.answered.wait()
        except anyio.get_cancelled_exc_class():
            if is_sent:
                pending.abandoned_at = time.monotonic()
            else:  # no answer will come, and that must not pass for a tactic that Lean cannot stop
                self._pending.pop(number, None)
            self._send_soon(channel, {"cancel": number})
            raise
        if pending.reply is None:
            raise Lost(self._cause)
        if pending.reply.error is not None:
            raise Refused(pending.reply.error)
        return msgspec.json.decode(pending.reply.result, type=reply)

    def notify(self, method: str, params: Mapping[str, object]) -> None:
        """Ask for something whose answer does not matter."""
        if self._channel:
            self._send_soon(self._channel, {"id": next(self._ids), "method": method, "params": params})

    @asynccontextmanager
    async def turn(self, *, alone: bool) -> AsyncIterator[None]:
        """After a crash the lost requests run alone, so that a second crash shows which was to blame."""
        if alone:
            async with self._retrying:
                yield
            return
        if self._retrying.locked():
            async with self._retrying:
                pass
        yield

    def _send_soon(self, channel: Line, message: Mapping[str, object]) -> None:
        async def send() -> None:
            try:
                await channel.send(msgspec.json.encode(message))
            except ChannelClosed:
                return  # whatever it was about is gone with the process

        self._tasks.start_soon(send)

    async def _serve(self, task_status: anyio.abc.TaskStatus[None]) -> None:
        async with (
            self._connect(self.setup) as channel,
            anyio.create_task_group() as group,
        ):
            self._channel, self._cause = channel, ""
            task_status.started()
            group.start_soon(self._watch)
            try:
                while True:
                    reply = _REPLIES.decode(await channel.receive())
                    if pending := self._pending.pop(reply.id, None):
                        pending.reply = reply
                        pending.answered.set()
            except ChannelClosed as closed:
                self._cause = self._cause or str(closed)
            finally:
                group.cancel_scope.cancel()
                self._channel = None
                self.generation += 1
                while self._pending:
                    self._pending.popitem()[1].answered.set()

    async def _watch(self) -> None:
        while True:
            overdue = time.monotonic() - GRACE_SECONDS
            if any(request.abandoned_at and request.abandoned_at < overdue for request in self._pending.values()):
                self.stop("Lean did not stop a tactic when asked")
            await anyio.sleep(WATCH_SECONDS)
