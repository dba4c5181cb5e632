import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from hypothesis import settings

from lean_project.toolchain import find_toolchain

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the user's library or runs. The cache of Lean builds is shared."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SWARM_HOME", str(home))
    return home


@pytest.fixture
def swarm(tmp_path):
    """Run the real command in the test's folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "swarm", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **{"cwd": tmp_path, **options})

    return run


@pytest.fixture(scope="session")
def toolchain(tmp_path_factory):
    """The Lean that the product finds, which need not be on PATH."""
    with ThreadPoolExecutor(1) as thread:  # an async test's loop may be running in this one
        return thread.submit(anyio.run, find_toolchain, tmp_path_factory.getbasetemp(), print).result()


@pytest.fixture(scope="session")
def plain_lean(toolchain):
    """Run `lean` itself, as a user would to check a result."""
    return _runner(toolchain.lean, toolchain)


@pytest.fixture(scope="session")
def plain_lake(toolchain):
    return _runner(toolchain.lake, toolchain)


def _runner(program, toolchain):
    def run(*arguments, **options):
        command = [program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=toolchain.environment(), **options)

    return run
