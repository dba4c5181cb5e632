"""The connection between the coordinator and one Lean server on a node.

A call through Ray costs a fifth as much CPU as the attempt that it would carry. So Ray carries only an invitation, and
the node calls back with it. The coordinator listens for no longer than that takes.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from typing import Any

from lean_project.process import MAX_MESSAGE_BYTES, Channel, ChannelClosed
from lean_project.server import Lost
from lean_project.tasks import background

_BROKEN = (asyncio.IncompleteReadError, asyncio.LimitOverrunError, OSError)
_PID_BYTES = 8


@dataclass(frozen=True)
class Invitation:
    host: str
    port: int
    secret: bytes


class RemoteLine:
    def __init__(
        self, pid: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, end: asyncio.Task[ChannelClosed]
    ) -> None:
        self.pid = pid
        self._reader = reader
        self._writer = writer
        self._end = end
        end.add_done_callback(lambda _: self.kill())  # only Ray notices a node that has gone silent

    async def send(self, message: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(message + b"\n")

    async def receive(self) -> bytes:
        try:
            return await self._reader.readuntil()
        except _BROKEN:
            self.kill()
            raise await self._end from None

    def kill(self) -> None:
        self._writer.transport.abort()


@asynccontextmanager
async def open_line(
    host: str, serve: Callable[[Invitation], Coroutine[None, None, ChannelClosed]]
) -> AsyncIterator[RemoteLine]:
    """`serve` has a node call `relay`, and says in the end why that stopped."""
    secret = secrets.token_bytes(32)
    greeted: asyncio.Future[RemoteLine] = asyncio.Future()

    async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(*_BROKEN):
            greeting = await reader.readexactly(len(secret) + _PID_BYTES)
            if secrets.compare_digest(greeting[:-_PID_BYTES], secret) and not greeted.done():
                greeted.set_result(RemoteLine(int.from_bytes(greeting[-_PID_BYTES:]), reader, writer, end))
                return
        writer.close()

    listener = await asyncio.start_server(greet, host, 0, limit=MAX_MESSAGE_BYTES)
    end = asyncio.create_task(serve(Invitation(host, listener.sockets[0].getsockname()[1], secret)))
    try:
        either: list[asyncio.Future[Any]] = [greeted, end]
        with closing(listener):
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not greeted.done():
            raise Lost(str(end.result()))
        yield greeted.result()
    finally:
        greeted.cancel()
        end.cancel()


async def relay(channel: Channel, invitation: Invitation) -> ChannelClosed:
    reader, writer = await asyncio.open_connection(invitation.host, invitation.port, limit=MAX_MESSAGE_BYTES)
    writer.write(invitation.secret + channel.pid.to_bytes(_PID_BYTES))

    async def pass_requests() -> None:
        with suppress(ChannelClosed, *_BROKEN):
            while True:
                await channel.send(await reader.readuntil())
        channel.kill()

    with closing(writer):
        async with background() as tasks:
            tasks.start_soon(pass_requests)
            try:
                while True:
                    writer.write(await channel.receive() + b"\n")
            except ChannelClosed as closed:
                return closed
