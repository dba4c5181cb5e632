import json
import socket

import pytest

from lean_project.confine import gaps

pytestmark = pytest.mark.skipif(bool(gaps()), reason="this system cannot confine a process")


def shell(script):
    return f'#eval return (← IO.Process.output {{cmd := "bash", args := #["-c", {json.dumps(script)}]}}).exitCode'


async def test_elaborated_code_can_use_its_scratch_folder(elaborate, channel):
    assert await elaborate(f'#eval IO.FS.writeFile "{channel.scratch}/note" "hello"') == ""
    assert await elaborate(shell("grep hello $TMPDIR/note")) == "0"


async def test_elaborated_code_cannot_read_or_list_the_users_files(elaborate, tmp_path):
    (tmp_path / ".env").write_text("sesame")
    assert "permission denied" in await elaborate(f'#eval IO.FS.readFile "{tmp_path}/.env"')
    assert "permission denied" in await elaborate(f'#eval System.FilePath.readDir "{tmp_path}"')
    assert await elaborate(shell(f"cat {tmp_path}/.env")) == "1"
    assert await elaborate(shell(f"ln -s {tmp_path}/.env link && cat link")) == "1"


async def test_elaborated_code_cannot_change_the_users_files(elaborate, tmp_path):
    file = tmp_path / "Notes.txt"
    file.write_text("mine")
    before = file.stat()
    for script in ("echo x > {}", "rm {}", "mv {} .", "chmod 777 {}", "touch {}", "truncate -s0 {}", "mkdir {}.d"):
        assert await elaborate(shell(script.format(file))) == "1", script
    assert [*tmp_path.iterdir()] == [file]
    assert (file.read_text(), file.stat().st_ctime_ns) == ("mine", before.st_ctime_ns)


@pytest.mark.parametrize(("kind", "protocol"), [(socket.SOCK_STREAM, "tcp"), (socket.SOCK_DGRAM, "udp")])
async def test_elaborated_code_cannot_reach_a_server_that_plain_lean_can(
    elaborate, plain_lean, tmp_path, kind, protocol
):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if protocol == "tcp":
            server.listen()
        text = shell(f"echo hello > /dev/{protocol}/127.0.0.1/{server.getsockname()[1]}")
        assert await elaborate(text) == "1"
        assert plain_lean("--stdin", input=text).stdout.strip() == "0"


async def test_the_process_that_started_lean_is_not_itself_confined(channel, tmp_path):
    (tmp_path / "free").write_text("yes")
    (tmp_path / "free").chmod(0o600)
    socket.socket().close()
    assert (tmp_path / "free").read_text() == "yes"
