import os
import subprocess

import anyio
import pytest

from lean_project.build import BuildFailure, native_program


@pytest.fixture
def sources(tmp_path, toolchain, monkeypatch):
    monkeypatch.setenv("SWARM_CACHE", str(tmp_path / "the cache é"))
    folder = tmp_path / "lean" / "Swarm"
    folder.mkdir(parents=True)
    (folder / "Left.lean").write_text("def left := 1")
    (folder / "Right.lean").write_text("def right := 2")
    (folder / "Main.lean").write_text("import Swarm.Left\nimport Swarm.Right\ndef main := IO.print (left + right)")
    (folder / "Unused.lean").write_text("not Lean at all")
    return folder


@pytest.fixture
def build(toolchain, sources):
    async def build_and_run(report=print):
        return subprocess.check_output([await native_program(toolchain, "Swarm.Main", report, sources.parent)])

    return build_and_run


def entries(tmp_path, kind):
    return {*tmp_path.glob(f"*/builds/{kind}-*/")}


async def test_an_edit_rebuilds_only_the_module_and_its_dependents(build, sources, tmp_path):
    assert await build() == b"3"
    assert await build(report=pytest.fail) == b"3"
    (sources / "Left.lean").write_text("def left := 40")
    assert await build() == b"42"
    assert len(entries(tmp_path, "module")) == 3 + 2


async def test_builds_at_once_share_the_work_and_survive_one_being_interrupted(build, tmp_path):
    async with anyio.create_task_group() as interrupted:
        interrupted.start_soon(build)
        while not entries(tmp_path, "module"):
            await anyio.sleep(0.01)
        interrupted.cancel_scope.cancel()
    async with anyio.create_task_group() as group:
        group.start_soon(build)
        assert await build() == b"3"
    assert (len(entries(tmp_path, "module")), entries(tmp_path, "stage")) == (3, set())


async def test_a_compile_error_is_shown_and_old_builds_are_pruned(build, sources, tmp_path):
    stale = tmp_path / "the cache é" / "builds" / "program-old"
    stale.mkdir(parents=True)
    os.utime(stale, (0, 0))
    (sources / "Left.lean").write_text("def left : Nat := nowhere")
    with pytest.raises(BuildFailure, match=r"Swarm/Left.lean:1:18: .*nowhere"):
        await build()
    assert entries(tmp_path, "program") == set()
