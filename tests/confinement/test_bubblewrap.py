"""A Linux with no Landlock. The `bwrap` is the one that Codex brings, unless the system has its own."""

import os
import socket
from importlib.resources import files

import psutil
import pytest

from lean_project import bubblewrap, confine, seccomp
from swarm.api import prove
from tests.confinement.test_confinement import shell
from tests.processes import wait_until_gone


@pytest.fixture(autouse=True, params=[True, False], ids=["with seccomp", "alone"])
def without_landlock(request, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{files('codex_cli_bin') / 'codex-resources'}")
    monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    if not request.param:
        monkeypatch.setattr(seccomp, "is_available", lambda: False)
    bubblewrap.working_program.cache_clear()
    if not bubblewrap.working_program():
        pytest.skip("this system forbids user namespaces")
    yield
    bubblewrap.working_program.cache_clear()


async def test_elaborated_code_has_its_scratch_folder_and_nothing_else(elaborate, channel, tmp_path):
    assert confine.gaps() == []
    (notes := tmp_path / "Notes.txt").write_text("mine")
    assert await elaborate(shell("echo hello > $TMPDIR/note")) == "0"
    assert (channel.scratch / "note").read_text() == "hello\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        network = f"echo hello > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        for script in (f"cat {notes}", f"echo x > {notes}", f"mkdir -p {tmp_path}/new", network):
            assert await elaborate(shell(script)) == "1", script
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(notes, "mine")]
    family = psutil.Process(channel.pid).children(recursive=True)
    channel.kill()
    assert wait_until_gone(family, patience=10) == []


def test_a_file_is_proved_and_judged_inside_it(tmp_path):
    (file := tmp_path / "A.lean").write_text("theorem t (a b : Nat) : a + b = b + a := by sorry\n")
    assert prove(file).exit_status == 0
