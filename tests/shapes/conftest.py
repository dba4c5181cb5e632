from contextlib import asynccontextmanager

import pytest

from lean_project.source import Source
from swarm.api import Observer, open_run
from swarm.selection import Target
from swarm.settings import Settings
from swarm.workbench import open_workbench


@pytest.fixture
def workbench(tmp_path):
    """A text, opened with no search going on, so that a test chooses the proofs."""

    @asynccontextmanager
    async def opened(text):
        target = Target(tmp_path / "File.lean")
        target.path.write_text(text, encoding="utf-8")
        async with (
            open_run("prove", [target], Settings(use_library=False, polish=False), Observer()) as (run, _),
            open_workbench(run, target, Source.read(target.path)) as bench,
        ):
            yield bench

    return opened


@pytest.fixture
def finished(plain_lean):
    """The new text, once the verdict and plain Lean have both found every goal proved."""

    async def finish(bench):
        result, solved = await bench.finish()
        assert [(goal.name, goal.reason) for goal in result.goals if goal.status != "proved"] == []
        bench.target.path.write_bytes(solved.raw)
        checked = plain_lean(bench.target.path)
        assert checked.returncode == 0 and "declaration uses" not in checked.stdout, checked.stdout
        return solved.raw.decode()

    return finish
