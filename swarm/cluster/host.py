"""The actor on each node. It starts confined Lean servers, as a run on one machine does, and passes lines to them."""

from dataclasses import replace

import anyio

from lean_project.build import native_program
from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup
from lean_project.process import ChannelClosed, open_channel
from lean_project.server import PROGRAM
from lean_project.toolchain import Toolchain, existing_toolchain
from swarm.cluster.likeness import Likeness
from swarm.cluster.line import Invitation, relay


class Host:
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

    async def serve(self, setup: FileSetup, invitation: Invitation) -> ChannelClosed:
        """Run a server until it stops or the coordinator hangs up. Lean itself never holds the connection."""
        setup = replace(setup, toolchain=await _toolchain(setup))
        async with open_channel(setup, PROGRAM, print) as channel:
            return await relay(channel, invitation)


async def _toolchain(setup: FileSetup) -> Toolchain:
    if toolchain := await existing_toolchain(setup.project or setup.path, print):
        return toolchain
    raise EnvironmentFailure("it has no Lean; run `swarm doctor --install` there")
