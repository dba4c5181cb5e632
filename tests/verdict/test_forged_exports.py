"""A solution's code can take over its own process, so the judge must stand anything that comes from there."""

import copy
import random

import msgspec
import pytest

from lean_project.lake import setup_file
from lean_project.process import open_channel
from lean_project.verdict import Verdict

FALSE = "def limit := 3\ntheorem claim : limit < 2 := sorry\n"
TRUE = "def limit := 1\ntheorem claim : limit < 2 := by decide\n"


@pytest.fixture
async def setup(tmp_path):
    return await setup_file(tmp_path / "File.lean", print)


async def ask(channel, method, **arguments):
    await channel.send(msgspec.json.encode({method: arguments}))
    return msgspec.json.decode(await channel.receive())


async def start(channel, setup):
    source = {"path": "File.lean", "setup": msgspec.Raw(setup.setup_json)}
    original = await ask(channel, "outline", source=source | {"text": FALSE})
    solution = await ask(channel, "export", source=source | {"text": TRUE})
    return original["packed"], solution["packed"]


async def judge(channel, setup, original, solution):
    files = {"setup": msgspec.Raw(setup.setup_json), "original": original, "solution": solution}
    return msgspec.convert(await ask(channel, "judge", allowed=[], **files), Verdict)


async def test_no_garbled_export_proves_a_false_statement(setup):
    chance = random.Random(0)
    async with open_channel(setup, "Swarm.Judge", print) as channel:
        original, honest = await start(channel, setup)
        for _ in range(200):
            forged = copy.deepcopy(honest)
            table = forged["table"]
            for _ in range(chance.randint(1, 3)):
                row = chance.choice(table[chance.choice(["names", "levels", "terms", "terms"])])
                row[chance.randrange(len(row))] = chance.choice([chance.randrange(40), 2**32, 2**64])
            assert not (await judge(channel, setup, original, forged)).accepted
        honest["table"]["strings"] = ["3" if text == "1" else text for text in honest["table"]["strings"]]
        assert "the kernel refuses `claim`" in (await judge(channel, setup, original, honest)).problems[0]


async def test_an_import_cannot_name_a_file_outside_the_search_path(setup, tmp_path):
    async with open_channel(setup, "Swarm.Judge", print) as channel:
        original, solution = await start(channel, setup)
    solution["summary"]["imports"].append(f"«{tmp_path}/Written»")
    async with open_channel(setup, "Swarm.Judge", print) as channel:
        assert "is a path, not the name of a module" in (await judge(channel, setup, original, solution)).problems[0]
