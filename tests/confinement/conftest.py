import json
import shutil
from pathlib import Path

import pytest

from lean_project.build import SOURCES
from lean_project.lake import setup_file
from lean_project.process import open_channel


@pytest.fixture(scope="session")
def probe_sources(tmp_path_factory):
    sources = tmp_path_factory.mktemp("probe")
    (sources / "Swarm").mkdir()
    shutil.copy(SOURCES / "channel.c", sources)
    shutil.copy(SOURCES / "Swarm" / "Channel.lean", sources / "Swarm")
    shutil.copy(Path(__file__).with_name("Probe.lean"), sources / "Swarm")
    return sources


@pytest.fixture
async def channel(probe_sources, tmp_path, monkeypatch):
    monkeypatch.setenv("MADE_UP_API_KEY", "sesame")
    setup = await setup_file(tmp_path / "File.lean", print)
    async with open_channel(setup, "Swarm.Probe", print, probe_sources) as opened:
        yield opened


@pytest.fixture
def elaborate(channel):
    async def ask(text):
        await channel.send(json.dumps(text).encode())
        return "\n".join(json.loads(await channel.receive()))

    return ask
