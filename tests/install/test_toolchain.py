"""elan and conda-forge are stood in for; the Lean that they lead to is real."""

import anyio
import pytest

from lean_project import install
from lean_project.errors import EnvironmentFailure
from lean_project.toolchain import existing_toolchain, find_toolchain, managed_prefix


@pytest.fixture
def programs(toolchain, tmp_path, monkeypatch):
    """The only folder on the PATH of a machine without Lean."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "no-elan"))
    monkeypatch.setenv("SWARM_CACHE", str(tmp_path / "cache"))
    return folder


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


async def test_lean_on_path_is_asked_about_itself_only_once(programs, toolchain, tmp_path):
    script(programs / "lean", f'echo "$1" >> "{tmp_path}/calls"; exec "{toolchain.lean}" "$@"')
    assert await find_toolchain(tmp_path, pytest.fail) == toolchain
    (tmp_path / "calls").unlink()
    assert await find_toolchain(tmp_path, pytest.fail) == toolchain
    assert not (tmp_path / "calls").exists()


async def test_elan_chooses_for_a_project_that_pins_a_toolchain(programs, toolchain, tmp_path):
    script(programs / "lean", "exit 1")
    script(programs / "elan", f'[ "$*" = "which lean" ] && [ -f lean-toolchain ] && echo "{toolchain.lean}"')
    (tmp_path / "lean-toolchain").write_text("leanprover/lean4:stable\n")
    assert await find_toolchain(tmp_path / "File.lean", pytest.fail) == toolchain
    script(programs / "elan", "exit 1")
    with pytest.raises(EnvironmentFailure, match="elan toolchain install leanprover/lean4:stable"):
        await find_toolchain(tmp_path, print)


async def test_a_pin_that_cannot_be_honoured_is_reported(programs, toolchain, tmp_path):
    (programs / "lean").symlink_to(toolchain.lean)
    (tmp_path / "lean-toolchain").write_text("leanprover/lean4:v4.1.0\r\n")
    lines = []
    assert await find_toolchain(tmp_path, lines.append) == toolchain
    assert "v4.1.0, but elan is not installed" in lines[0]


async def test_lean_3_is_refused_by_name(programs, tmp_path):
    script(programs / "lean", "echo 'Lean (version 3.51.1, Release)'")
    with pytest.raises(EnvironmentFailure, match=r"not a working Lean 4.*3\.51"):
        await find_toolchain(tmp_path, print)


async def test_half_an_install_is_thrown_away_and_two_at_once_install_once(programs, toolchain, tmp_path, monkeypatch):
    installs = []

    async def download(version, prefix, packages, report):
        installs.append(version)
        packages.mkdir()
        (prefix / "bin").mkdir(parents=True)
        await anyio.sleep(0.2)
        (prefix / "bin" / "lean").symlink_to(toolchain.lean)

    monkeypatch.setattr(install, "_install", download)
    monkeypatch.setattr(install, "DISK_NEEDED_GB", 0)
    (managed_prefix() / "bin").mkdir(parents=True)
    (managed_prefix() / "bin" / "lean").write_text("cut short")
    assert await existing_toolchain(tmp_path, print) is None
    async with anyio.create_task_group() as group:
        group.start_soon(find_toolchain, tmp_path, print)
        assert await find_toolchain(tmp_path, print) == toolchain
    assert installs == ["4.33.0"]


async def test_a_small_disk_is_refused_before_anything_is_downloaded(programs, tmp_path, monkeypatch):
    monkeypatch.setattr(install, "DISK_NEEDED_GB", 10**9)
    with pytest.raises(EnvironmentFailure, match="set SWARM_CACHE"):
        await find_toolchain(tmp_path, print)


def test_doctor_says_how_to_get_lean_and_installs_nothing_unasked(programs, swarm):
    result = swarm("doctor")
    assert (result.returncode, managed_prefix().exists()) == (0, False)
    assert "none found; `swarm doctor --install`" in result.stdout


def test_doctor_fails_on_a_home_that_cannot_be_written(swarm, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SWARM_HOME", str(tmp_path / "file" / "home"))
    result = swarm("doctor")
    assert result.returncode == 3
    assert "set SWARM_HOME" in result.stdout
