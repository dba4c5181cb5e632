"""The actor on each node. It starts confined Lean servers, as a run on one machine does, and passes lines to them."""

from contextlib import AsyncExitStack
from dataclasses import replace

import anyio
import msgspec

from lean_project.build import native_program
from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup
from lean_project.process import Channel, ChannelClosed, open_channel
from lean_project.server import PROGRAM
from lean_project.toolchain import Toolchain, existing_toolchain
from swarm.cluster.likeness import Likeness


class _Message(msgspec.Struct):
    id: int | None = None  # only a request has one, and only a request is answered


class Host:
    def __init__(self) -> None:
        self._servers: dict[int, tuple[Channel, AsyncExitStack]] = {}

    async def fault(self, setup: FileSetup, wanted: Likeness) -> str | None:
        """Why this node cannot work on such a file. If it can, its server is compiled when this returns."""
        try:
            toolchain = await _toolchain(setup)
            here = await anyio.to_thread.run_sync(Likeness.here, toolchain, list(wanted.imports))
            if fault := here.fault(wanted):
                return fault
            await native_program(toolchain, PROGRAM, print)
        except (EnvironmentFailure, OSError) as error:
            return str(error)
        return None

    async def start(self, number: int, setup: FileSetup) -> int:
        stack, setup = AsyncExitStack(), replace(setup, toolchain=await _toolchain(setup))
        channel = await stack.enter_async_context(open_channel(setup, PROGRAM, print))
        self._servers[number] = channel, stack
        return channel.pid

    async def exchange(self, number: int, message: bytes) -> bytes | ChannelClosed | None:
        """Send a line and, for a request, give the next reply. That may be another's, which the client sorts out."""
        if number not in self._servers:
            return None
        channel, _ = self._servers[number]
        try:
            await channel.send(message)
            if msgspec.json.decode(message, type=_Message).id is None:
                return None
            return await channel.receive()
        except ChannelClosed as closed:
            return closed

    async def stop(self, number: int) -> None:
        if server := self._servers.pop(number, None):
            await server[1].aclose()

    async def close(self) -> None:
        for number in list(self._servers):
            await self.stop(number)


async def _toolchain(setup: FileSetup) -> Toolchain:
    if toolchain := await existing_toolchain(setup.project or setup.path, print):
        return toolchain
    raise EnvironmentFailure("it has no Lean; run `swarm doctor --install` there")
