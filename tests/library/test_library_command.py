import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from lemma_store.library import Library
from lemma_store.records import Lemma
from lemma_store.schema import SCHEMA
from tests.library.samples import DEFINITIONS, THEOREM, stock

OTHER = "namespace First\ndef join (a b : Nat) := a + b\ntheorem join_zero (a : Nat) : join a 0 = a := sorry\n"


async def test_a_teammate_imports_an_export_and_replays_its_proofs(open_board, swarm, tmp_path, plain_lean):
    await stock(open_board)
    assert swarm("library", "export", "shared.jsonl", "--library", "library.db").returncode == 0
    assert swarm("library", "import", "shared.jsonl").stdout == "New lemmas: 2\n"
    (tmp_path / "Moved.lean").write_text((DEFINITIONS + THEOREM).replace("First", "Moved"), encoding="utf-8")
    [goal] = json.loads(swarm("prove", "Moved.lean", "--json").stdout)["files"][0]["goals"]
    assert (goal["status"], goal["from_library"]) == ("proved", 2)
    assert plain_lean(tmp_path / "Moved.lean").stdout == ""
    assert json.loads(swarm("library", "stats", "--json").stdout)["reuses"] == 2


async def test_a_lean_export_compiles_though_names_clash_and_a_row_is_forged(
    open_board, library, swarm, tmp_path, plain_lean
):
    key, _ = await stock(open_board)
    async with open_board(OTHER) as (board, hole):
        await board.attempt(hole, "rfl", by="test")
    library.add(replace(library.get(key), key="forged", name="forged", statement=": False", script="sorry"))
    finished = swarm("library", "export", "--output", "Out.lean", "--library", "library.db")
    assert "Exported 3 of 4 lemmas" in finished.stderr
    assert plain_lean(tmp_path / "Out.lean").stdout == ""
    assert (tmp_path / "Out.lean").read_text("utf-8").count("theorem ") == 3


async def test_a_leandojo_export_has_the_traces_and_bench_reads_it_back(open_board, swarm, tmp_path):
    await stock(open_board)
    assert swarm("library", "export", "set", "--format", "leandojo", "--library", "library.db").returncode == 0
    splits = sorted((tmp_path / "set" / "random").iterdir())
    theorems = {each["full_name"]: each for split in splits for each in json.loads(split.read_bytes())}
    last = theorems["First.size_mirror"]["traced_tactics"][-1]
    assert (last["state_before"].splitlines()[-1][:9], last["state_after"]) == ("⊢ (mirror", "no goals")
    text, premises = last["annotated_tactic"]
    assert text == "simp [<a>mirror</a>, <a>size_join</a>, <a>Chain.size</a>, ih]"
    line, column = premises[1]["def_pos"]
    source = (tmp_path / "set" / "Library.lean").read_text("utf-8")
    assert source.splitlines()[line - 1][column - 1 :].startswith("size_join ")

    finished = swarm("bench", *splits, "--checkout", "set", "--theorem", "size_join", "--json")
    [file] = json.loads(finished.stdout)["files"]
    assert [(goal["name"], goal["status"]) for goal in file["goals"]] == [("First.size_join", "proved")]
    assert (tmp_path / "set" / "Library.lean").read_text("utf-8") == source


@pytest.mark.parametrize("name", ["Out.lean", "out.jsonl"])
def test_an_export_replaces_an_earlier_one_and_no_other_file(swarm, tmp_path, name):
    assert [swarm("library", "export", name).returncode for _ in range(2)] == [0, 0]
    (tmp_path / name).write_text("def mine := 1\n")
    refused = swarm("library", "export", name)
    assert refused.returncode == 2 and "not an earlier export" in refused.stderr
    assert (tmp_path / name).read_text() == "def mine := 1\n"


def test_show_finds_a_name_without_its_namespace(library, swarm):
    for key, name in (("a1", "Calc.Expr.size_pos"), ("a2", "Calc.Expr.resize_pos")):
        library.add(Lemma(key=key, name=name, statement="(e : Expr) : 0 < e.size", script="omega"))
    shown = swarm("library", "show", "size_pos", "--json", "--library", "library.db")
    assert [lemma["name"] for lemma in json.loads(shown.stdout)] == ["Calc.Expr.size_pos"]


def test_search_and_show_print_a_rows_text_as_text(library, swarm):
    library.add(Lemma(key="abc123", name="Nat.grows", statement="(a : Nat) : a ≤ a + 1", script="omega -- \x1b[2J"))
    assert swarm("library", "search", "≤", "--library", "library.db").stdout.startswith("abc123  Nat.grows (a : Nat)")
    shown = swarm("library", "show", "abc", "--library", "library.db").stdout
    assert "omega" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("library show nothing", 2, "no lemma has the name"),
        ("library stats --library missing.db", 2, "no such library"),
        ("library stats --library notes.txt", 3, "is damaged"),
        ("library import notes.txt", 2, "notes.txt:1: not a library export"),
        ("library export library.db --library library.db", 2, "the library itself"),
        ("bench notes.txt --checkout .", 2, "not a split of a LeanDojo dataset"),
        ("bench outside.json --checkout .", 2, "not a file in"),
    ],
)
def test_bad_input_gets_one_message(swarm, library, tmp_path, arguments, status, message):
    (tmp_path / "notes.txt").write_text("not a library\n" * 20)
    (tmp_path / "outside.json").write_text('[{"file_path": "../File.lean", "full_name": "t"}]')
    finished = swarm(*arguments.split())
    assert (finished.returncode, len(finished.stderr.splitlines())) == (status, 1)
    assert message in finished.stderr


@pytest.mark.parametrize("version", range(1, SCHEMA.version + 1))
def test_a_stored_file_of_each_version_opens(tmp_path, version):
    path = shutil.copy(Path(__file__).with_name("stored") / f"version-{version}.db", tmp_path)
    with Library(Path(path)) as library:
        [found] = library.search("size_mirror", 1)
        assert [lemma.name for lemma in library.closure(found.key)] == ["size_join", "First.size_mirror"]
        assert library.shaped(found.shape) == [found]
        assert found in library.about(found.topics)
        assert "def mirror" in library.context(found.context).text
