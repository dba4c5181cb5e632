"""One of our Lean programs, running confined, and the channel of JSON lines to it."""

import asyncio
import os
import signal
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from anyio.abc import ByteStream, UNIXSocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from lean_project.build import SOURCES, native_program
from lean_project.cache import Report
from lean_project.child import Child, child_process
from lean_project.confine import Confinement
from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup

MAX_MESSAGE_BYTES = 256 * 2**20
STDERR_TAIL_BYTES = 4000
MEMORY_SHARE = 0.4  # of the machine's, for one process
WATCH_SECONDS = 0.5
# The channel moves to the descriptor that channel.c uses, and whatever the program prints goes to its log.
# It is a socket because, unlike a pipe, a socket cannot be opened again by its name under /proc.
_REDIRECTIONS = "4>&1 1>&2"


def machine_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


class ChannelClosed(EnvironmentFailure):
    def __init__(self, status: int, stderr: str, cause: str = "") -> None:
        cause = cause or (f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}")
        super().__init__(f"Lean stopped ({cause})" + (f":\n{stderr}" if stderr else ""))
        self.status = status
        self.stderr = stderr
        self.cause = cause

    def __reduce__(self) -> tuple[object, ...]:
        return ChannelClosed, (self.status, self.stderr, self.cause)


class Channel:
    def __init__(self, child: Child, stream: ByteStream, log: socket.socket, scratch: Path) -> None:
        self._child = child
        self._stream = stream
        self._lines = BufferedByteReceiveStream(stream)
        self._sending = anyio.Lock(fast_acquire=True)
        self._log = log
        self._tail = b""
        self.pid = child.pid
        self.scratch = scratch
        self.memory_limit = int(MEMORY_SHARE * machine_bytes())
        self._cause = ""
        # An easy proof is over before the first look, and saves the import.
        self._next_look = asyncio.get_running_loop().call_later(2 * WATCH_SECONDS, self._watch_memory)

    async def send(self, message: bytes) -> None:
        """Send one line, adding its newline if it has none. Any number of tasks may send at once."""
        async with self._sending:
            try:
                with anyio.CancelScope(shield=True):  # half a line would garble the next message
                    await self._stream.send(message if message.endswith(b"\n") else message + b"\n")
            except (anyio.BrokenResourceError, anyio.ClosedResourceError):
                raise await self._closed() from None

    async def receive(self) -> bytes:
        try:
            return await self._lines.receive_until(b"\n", MAX_MESSAGE_BYTES)
        except (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.DelimiterNotFound):
            raise await self._closed() from None

    def kill(self) -> None:
        self._next_look.cancel()
        self._child.kill()

    def _watch_memory(self) -> None:
        from lean_project.memory import private_bytes

        if private_bytes(self.pid) > self.memory_limit:
            self._cause = f"it took more than its {self.memory_limit / 2**30:.1f} GiB of memory"
            self.kill()
        else:
            self._next_look = asyncio.get_running_loop().call_later(WATCH_SECONDS, self._watch_memory)

    def read_log(self) -> bool:
        """Take in what the program has printed, keeping only the end. False once it can print no more."""
        try:
            chunk = self._log.recv(2**20)
        except BlockingIOError:
            return True
        self._tail = (self._tail + chunk)[-STDERR_TAIL_BYTES:]
        return bool(chunk)

    async def _closed(self) -> ChannelClosed:
        with anyio.move_on_after(1):
            await self._child.wait()
        self.kill()
        status = await self._child.wait()
        if self._log.fileno() >= 0:
            self.read_log()
        return ChannelClosed(status, self._tail.decode(errors="replace").strip(), self._cause)


@asynccontextmanager
async def open_channel(setup: FileSetup, root: str, report: Report, sources: Path = SOURCES) -> AsyncIterator[Channel]:
    """Build the program whose `main` is in the module `root`, start it, and kill it on leaving the block."""
    program = await native_program(setup.toolchain, root, report, sources)
    ours, theirs = socket.socketpair()
    log, their_log = socket.socketpair()
    log.setblocking(False)
    with ours, theirs, log, their_log, tempfile.TemporaryDirectory(prefix="swarm-") as scratch:
        confinement = Confinement(setup, Path(scratch), (program,))
        async with (
            await UNIXSocketStream.from_socket(os.dup(ours.fileno())) as stream,
            child_process(
                [program],
                stdout=theirs.fileno(),
                stderr=their_log.fileno(),
                cwd=setup.project or Path(scratch),
                env=confinement.environment(),
                redirections=_REDIRECTIONS,
                launcher=confinement.launch,
            ) as child,
        ):
            theirs.close()
            their_log.close()
            channel = Channel(child, stream, log, Path(scratch))
            # A callback rather than a task, whose group would wrap the caller's exceptions in ExceptionGroups.
            loop = asyncio.get_running_loop()
            loop.add_reader(log, lambda: channel.read_log() or loop.remove_reader(log))
            try:
                yield channel
            finally:
                channel.kill()
                loop.remove_reader(log)
