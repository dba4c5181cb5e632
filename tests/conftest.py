import subprocess
import sys

import pytest
from hypothesis import settings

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
