"""The files behind `swarm mcp`, in process."""

from contextlib import asynccontextmanager

import anyio

from lemma_store.journal import Journal
from lemma_store.library import Library
from swarm.agents.desk import Desk
from swarm.api import Observer
from swarm.settings import Settings
from swarm.tools import hosting
from swarm.tools.catalogue import TOOLS
from tui.listing import summarise


@asynccontextmanager
async def hosted(path, report=print):
    settings = Settings(symbolic=False)
    async with hosting.open_files(str(path), settings, Observer(report), anyio.Event()) as (team, files):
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
        assert "The proof of one passed" in await check("theorem one : 1 < 2 := by decide")
        assert "open again" in await check("exact ⟨compiled, trivial⟩")
    assert file.read_text() == text.replace("sorry", "decide", 1)
    with Library(private_home / "library.db") as library:
        assert [[lemma.script for lemma in library.named(name, 9)] for name in ("one", "two")] == [["decide"], []]


async def test_the_journal_counts_the_goals_that_were_left_open(tmp_path, private_home):
    (file := tmp_path / "File.lean").write_text("theorem one : 1 < 2 := sorry\ntheorem two : 2 < 3 := sorry\n")
    async with hosted(file) as check:
        await check("theorem one : 1 < 2 := by decide")
    with Journal.open(private_home / "runs") as journal:
        assert summarise(journal).goals == 2


async def test_a_folder_is_served_though_some_files_are_broken_or_finished(tmp_path, monkeypatch):
    monkeypatch.setattr(hosting, "MOST_FILES", 1)
    (tmp_path / "A.lean").write_text("def stop := missing\n")
    (tmp_path / "B.lean").write_text("def stop := 1\n")
    (tmp_path / "C.lean").write_text("theorem one : 1 < 2 := by sorry\n")
    said = []
    async with hosted(tmp_path, said.append) as check:
        assert "is written to" in await check("decide")
    assert "A.lean:1:12" in said[0]


async def test_after_an_edit_there_is_one_patch_with_just_the_proofs_that_are_missing(tmp_path):
    text = "".join(f"theorem t{number} : {number} < 9 := by sorry\n" for number in range(3))
    (file := tmp_path / "File.lean").write_text(text)
    async with hosted(file) as check:
        await check("theorem t0 : 0 < 9 := by decide")
        file.write_text(file.read_text() + "-- an edit\n")
        await check("theorem t1 : 1 < 9 := by decide")
        assert "left alone" in await check("theorem t2 : 2 < 9 := by decide")
    [patch] = tmp_path.glob("*.patch")
    assert [line.split()[1] for line in patch.read_text().splitlines() if line.startswith("+theorem")] == ["t1", "t2"]
    assert file.read_text() == text.replace("sorry", "decide", 1) + "-- an edit\n"
