"""The files behind `swarm mcp`, in process."""

from contextlib import asynccontextmanager

import anyio

from lemma_store.library import Library
from swarm.agents.desk import Desk
from swarm.api import Observer
from swarm.settings import Settings
from swarm.tools.catalogue import TOOLS
from swarm.tools.hosting import open_files


@asynccontextmanager
async def hosted(path, report=print):
    async with open_files(str(path), Settings(symbolic=False), Observer(report), anyio.Event()) as (team, files):
        desk = Desk(team, "ann", TOOLS)

        async def check(code):
            reply = await desk.act("check", {"code": code})
            for file in files:
                await file.save(at_once=True)
            return desk.with_news(reply).text

        yield check


async def test_a_refused_proof_can_be_replaced_and_is_not_kept(tmp_path, private_home):
    text = "theorem compiled : 1 < 2 := by native_decide\ntheorem one : 1 < 2 := by sorry\n"
    text += "theorem two : 1 < 2 ∧ True := by sorry\n"
    (file := tmp_path / "File.lean").write_text(text)
    async with hosted(file) as check:
        assert "`one` rests on the axiom" in await check("theorem one : 1 < 2 := compiled")
        assert "is written to" in await check("theorem one : 1 < 2 := by decide")
        assert "open again" in await check("exact ⟨compiled, trivial⟩")
    assert file.read_text() == text.replace("sorry", "decide", 1)
    with Library(private_home / "library.db") as library:
        assert [[lemma.script for lemma in library.named(name, 9)] for name in ("one", "two")] == [["decide"], []]
