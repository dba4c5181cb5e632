import json
import os
import signal
import subprocess
import sys

import anyio
import psutil
import pytest

from lean_project.process import ChannelClosed
from tests.processes import wait_until_gone


async def test_no_key_reaches_lean(elaborate):
    assert await elaborate('#eval IO.getEnv "MADE_UP_API_KEY"') == "none"


async def test_printing_and_reading_do_not_touch_the_channel(elaborate):
    forge = 'IO.println "[\\"forged\\"]"; (← IO.getStdout).flush; discard (← IO.getStdin).getLine'
    assert await elaborate(f"#eval do discard <| IO.wait (← IO.asTask (prio := .dedicated) do {forge})") == ""
    for name in ("/dev/stdout", "/dev/fd/4"):
        assert "forged" not in await elaborate(f'#eval IO.FS.writeFile "{name}" "[\\"forged\\"]\\n"')
    child = '{cmd := "sh", args := #["-c", "echo [] >&4"]}'
    assert await elaborate(f"#eval return (← IO.Process.output {child}).exitCode != 0") == "true"
    assert await elaborate("#eval 6 * 7") == "42"


async def test_long_messages_from_many_senders_arrive_whole(channel):
    sizes = [300_000, 1, 65_536, 150_000]
    async with anyio.create_task_group() as group:
        for size in sizes:
            group.start_soon(channel.send, json.dumps(f'#print "{"∀" * size}"', ensure_ascii=False).encode())
        replies = [json.loads(await channel.receive()) for _ in sizes]
    assert sorted(replies) == [["∀" * size] for size in sorted(sizes)]


async def test_a_program_that_prints_without_end_is_not_blocked_and_its_last_words_are_kept(elaborate, channel):
    noise = '{cmd := "sh", args := #["-c", "yes | head -c 5000000; echo last words"]}'
    with pytest.raises(ChannelClosed, match="exit status 7") as closed:
        await elaborate(f"#eval show IO Unit from do discard (← IO.Process.spawn {noise}).wait; IO.Process.exit 7")
    assert closed.value.stderr.endswith("last words")
    assert len(closed.value.stderr) <= 4000
    with pytest.raises(ChannelClosed):
        await channel.send(b'""')


async def test_killing_lean_closes_the_channel(channel):
    channel.kill()
    with pytest.raises(ChannelClosed) as closed:
        await channel.receive()
    assert closed.value.status == -signal.SIGKILL


async def test_lean_is_out_of_reach_of_the_terminals_ctrl_c(channel):
    assert os.getsid(channel.pid) != os.getsid(0)


OWNER = """
import anyio, json, pathlib, sys
from lean_project.lake import setup_file
from lean_project.process import open_channel

async def main():
    setup = await setup_file(pathlib.Path("File.lean"), len)
    async with open_channel(setup, "Swarm.Probe", len, pathlib.Path(sys.argv[1])) as channel:
        await channel.send(json.dumps('#eval discard <| IO.Process.spawn {cmd := "sleep", args := #["90"]}').encode())
        await channel.receive()
        await channel.send(json.dumps("#eval IO.sleep 90000").encode())
        print(flush=True)
        await channel.receive()

anyio.run(main)
"""


def test_a_busy_lean_and_its_children_die_with_their_owner(probe_sources, tmp_path):
    with subprocess.Popen([sys.executable, "-c", OWNER, probe_sources], stdout=subprocess.PIPE, cwd=tmp_path) as owner:
        owner.stdout.readline()
        family = psutil.Process(owner.pid).children(recursive=True)
        names = {member.name() for member in family}
        owner.kill()
    assert {"swarm-probe", "sleep"} <= names
    assert wait_until_gone(family) == []
