import asyncio

import pytest

from lean_project.process import ChannelClosed
from lean_project.server import Lost
from swarm.cluster.line import open_line


async def test_only_the_invited_node_is_let_in_and_then_nothing_listens():
    invitations, silent = [], asyncio.Event()

    async def serve(invitation):
        invitations.append(invitation)
        reader, stranger = await asyncio.open_connection(invitation.host, invitation.port)
        stranger.write(bytes(40))
        assert await reader.read() == b""
        _, writer = await asyncio.open_connection(invitation.host, invitation.port)
        writer.write(invitation.secret + (7).to_bytes(8) + b"hello\n")
        await silent.wait()
        return ChannelClosed(0, "", "the node went silent")

    async with open_line("127.0.0.1", serve) as line:
        assert (line.pid, await line.receive()) == (7, b"hello\n")
        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection("127.0.0.1", invitations[0].port)
        silent.set()
        with pytest.raises(ChannelClosed, match="went silent"):
            await line.receive()


async def test_a_node_that_never_calls_back_is_lost():
    async def serve(invitation):
        return ChannelClosed(0, "", "no route")

    with pytest.raises(Lost, match="no route"):
        async with open_line("127.0.0.1", serve):
            pass
