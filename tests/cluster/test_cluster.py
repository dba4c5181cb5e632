"""Real Ray nodes, all on loopback."""

import ipaddress
import json
import os
import socket
import sys
from collections import Counter
from contextlib import suppress

import anyio
import psutil
import pytest

from lean_project.lake import setup_file
from lean_project.source import Source
from lemma_store import events
from swarm import api
from swarm.cluster.joining import loopback_node
from swarm.cluster.pools import open_servers
from swarm.settings import Settings
from tests.processes import wait_until_gone

COUNT = 12
SUMS = "def total : Nat → Nat\n  | 0 => 0\n  | n + 1 => total n + n + 1\n" + "".join(
    f"theorem sum{k} (n : Nat) : {2 * k} * total n = {k} * (n * (n + 1)) := sorry\n" for k in range(1, COUNT + 1)
)
EASY = "theorem easy (a b : Nat) : a + b = b + a := sorry\n"


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def family(pid):
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def lean_servers(pid):
    return [process for process in family(pid) if process.name() == "swarm-server"]


async def test_the_work_of_a_killed_node_moves_and_nothing_is_counted_twice(cluster, tmp_path, plain_lean):
    path = tmp_path / "Sums.lean"
    path.write_text(SUMS)
    seen, said, victims = [], [], []
    async with loopback_node(1, "doomed", cluster) as (_, doomed):

        def notice(event):
            seen.append(event)
            proved = sum(isinstance(event, events.Proved) for event in seen)
            if isinstance(event, events.RouteAdded) and proved >= 3 and not victims and lean_servers(doomed.pid):
                victims.extend(family(doomed.pid))
                doomed.kill()

        settings = Settings(ray=cluster, timeout=500, use_library=False)
        result = await api.prove_async(path, settings, api.Observer(said.append, on_event=notice))
    assert [goal.status for goal in result.files[0].goals] == ["proved"] * COUNT
    assert [line for line in said if line.startswith("Node doomed") and "is lost" in line]
    assert not [event for event in seen if isinstance(event, events.Attempted) and event.outcome == "lost"]
    for kind in (events.Proved, events.GoalFinished):
        assert set(Counter(event.node for event in seen if isinstance(event, kind)).values()) == {1}
    assert "sorry" not in path.read_text() and plain_lean(path).returncode == 0
    assert not wait_until_gone(victims)


async def test_a_node_with_another_lean_is_refused_by_name(cluster, tmp_path):
    lean = tmp_path / "bin" / "lean"
    lean.parent.mkdir()
    lean.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "Lean (version 4.9.0, x86_64)"\nexit 0\n')
    lean.chmod(0o755)
    path, said = tmp_path / "Easy.lean", []
    path.write_text(EASY)
    variables = {"PATH": f"{lean.parent}{os.pathsep}{os.defpath}", "SWARM_CACHE": str(tmp_path / "cache")}
    async with loopback_node(1, "elderly", cluster, variables):
        result = await api.prove_async(path, Settings(ray=cluster, timeout=500), api.Observer(said.append))
    assert [line for line in said if line.startswith("Node elderly") and "is refused: it has Lean 4.9.0, not" in line]
    assert result.exit_status == 0


async def test_on_a_node_lean_is_confined_and_survives_a_crash(cluster, tmp_path):
    secret, path = tmp_path / "secret", tmp_path / "Curious.lean"
    secret.write_text("hidden")
    path.write_text(f'#eval IO.FS.readFile "{secret}"\n#eval IO.getEnv "RAY_AUTH_TOKEN"\n{EASY}')
    async with (
        open_servers(cluster, 1, print) as (pool, _),
        pool.open(await setup_file(path, print), Source.read(path)) as document,
    ):
        reading, token = (message.text for message in document.messages[:2])
        assert "permission denied" in reading and token == "none"
        [split] = (await document.run(document.holes[0].gap.goals[0], "apply Eq.symm")).goals
        [server] = [process for process in lean_servers(os.getpid()) if process.pid == document.server.pid]
        server.kill()
        assert (await document.run(split, "omega")).outcome == "closed"


async def test_a_local_cluster_keeps_to_loopback_and_ends_with_the_run(tmp_path):
    (tmp_path / "Easy.lean").write_text(EASY)
    command = [sys.executable, "-m", "swarm", "bench", "Easy.lean", "--ray", "local", "--json", "--timeout", "500"]
    started, sockets, commands = set(), set(), set()
    async with await anyio.open_process(command, cwd=tmp_path, stderr=None) as run:
        while run.returncode is None:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                for process in family(run.pid):
                    started.add(process)
                    commands.update(process.cmdline())
                    sockets.update(process.net_connections())
            await anyio.sleep(0.3)
        assert json.loads(await run.stdout.receive())["files"][0]["goals"][0]["status"] == "proved"
    assert len([one for one in sockets if one.status == psutil.CONN_LISTEN]) >= 3
    assert all(is_loopback(end) for one in sockets for end in (one.laddr, one.raddr) if end)
    # Ray's API server is what reports usage, and asks the clouds' metadata services where it is.
    assert not [word for word in commands if word.endswith("dashboard.py")]
    assert not wait_until_gone(started)


async def test_training_runs_its_lean_on_the_cluster(cluster, tmp_path, swarm):
    for name, number in (("Train", 1), ("Gate", 2)):
        (tmp_path / f"{name}.lean").write_text(f"theorem t (a : Nat) : a + {number} = {number} + a := sorry\n")
    options = ["--validation", "Gate.lean", "--max-rollouts", 4, "--heartbeats", 300, "--ray", cluster]
    done = swarm("train", "Train.lean", "--out", "trained", *options)
    assert done.returncode == 0, done.stderr
    assert "requests on head" in done.stderr and " 0 requests on head" not in done.stderr


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [("ray://127.0.0.1:10001", 2, "HOST:PORT"), ("head", 2, "HOST:PORT"), (None, 3, "no Ray cluster answers")],
)
def test_a_wrong_address_is_one_message(tmp_path, swarm, address, status, message):
    (tmp_path / "Easy.lean").write_text(EASY)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = swarm("prove", "Easy.lean", "--ray", address or f"127.0.0.1:{deaf.getsockname()[1]}")
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr
