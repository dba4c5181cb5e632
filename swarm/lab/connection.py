"""The lab's process, seen from outside: started on first use, and replaced if it hangs or dies."""

import os
import socket
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from typing import IO, TypeVar

import anyio
import msgspec
from anyio.abc import UNIXSocketStream
from anyio.streams.buffered import BufferedByteStream

from lean_project.child import child_process
from swarm.lab.messages import Request

T = TypeVar("T")
_LONGEST_REPLY = 2**26
_SETTLING_SECONDS = 0.02


class LabStopped(Exception):
    """The process ran out of time or crashed. What it had been told is lost."""


class Connection:
    """One caller at a time. A caller that is cancelled leaves its reply for the next one to skip."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._resources = AsyncExitStack()
        self._stream: BufferedByteStream | None = None
        self._log: IO[bytes] | None = None
        self._owed = 0

    @property
    def is_running(self) -> bool:
        return self._stream is not None

    async def settle(self) -> bool:
        """Skip the replies that are owed, if they come at once. Says whether the process is now idle."""
        with anyio.move_on_after(_SETTLING_SECONDS, shield=True), suppress(LabStopped):
            await self._last_reply()
        return self.is_running and not self._owed

    async def start(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs, anyio.CancelScope(shield=True):
            self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            command = [sys.executable, "-P", "-m", "swarm.lab.process"]
            await self._resources.enter_async_context(
                child_process(command, stdout=theirs.fileno(), stderr=self._log.fileno(), redirections="0<&1")
            )
            stream = await UNIXSocketStream.from_socket(os.dup(ours.fileno()))
            self._stream = BufferedByteStream(await self._resources.enter_async_context(stream))

    async def close(self) -> None:
        self._stream, self._owed = None, 0
        with anyio.CancelScope(shield=True):
            await self._resources.aclose()

    async def tell(self, request: Request) -> None:
        """Send a request whole, even if the caller is cancelled, and do not wait for its reply."""
        assert self._stream is not None
        with anyio.move_on_after(self._seconds, shield=True):
            try:
                await self._stream.send(msgspec.json.encode(request) + b"\n")
            except anyio.BrokenResourceError:
                raise await self._failure("crashed") from None
            self._owed += 1
            return
        raise await self._failure(f"took over {self._seconds:g} s")

    async def ask(self, request: Request, reply: type[T]) -> T:
        await self.tell(request)
        with anyio.move_on_after(self._seconds):
            return msgspec.json.decode(await self._last_reply(), type=reply)
        raise await self._failure(f"took over {self._seconds:g} s")

    async def _last_reply(self) -> bytes:
        line = b""
        try:
            while self._stream and self._owed:
                line = await self._stream.receive_until(b"\n", _LONGEST_REPLY)
                self._owed -= 1
        except (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.DelimiterNotFound):
            raise await self._failure("crashed") from None
        return line

    async def _failure(self, how: str) -> LabStopped:
        assert self._log is not None
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-3:]
        await self.close()
        return LabStopped("\n".join([f"The process that tests statements {how}.", *last_words]))
