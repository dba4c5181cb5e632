import hashlib

import pytest

from lean_project.build import SOURCES
from tests.library.samples import DEFINITIONS, THEOREM, renamed

BOUNDED = "def f (n : Nat) : Fin (n + 2) := ⟨1, by omega⟩\nexample : (f 3).val = 1 := sorry\n"
PANICKING = "def f (n : Nat) : Nat := if n = 0 then unreachable! else n\nexample : f 1 = 1 := sorry\n"


async def identity(open_board, text):
    async with open_board(text) as (board, *holes):
        return holes[-1].key, (await board.shelf.subject(holes[-1])).shape


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DEFINITIONS + THEOREM, DEFINITIONS.replace("First", "Other.Place") + THEOREM.replace("xs", "zs")),
        (DEFINITIONS + THEOREM, DEFINITIONS.replace("def join", "private def join") + THEOREM),
        (BOUNDED, BOUNDED.replace("by omega", "Nat.le_add_left 2 n")),
        (BOUNDED, BOUNDED.replace("by omega", "sorry")),
        (PANICKING, "\nnamespace Moved\n" + PANICKING),
        ("example (α : Type u) (a : α) : a = a := sorry", "example {β : Type v} : ∀ b : β, b = b := sorry"),
    ],
)
async def test_names_privacy_and_proofs_do_not_change_a_key(open_board, first, second):
    assert await identity(open_board, first) == await identity(open_board, second)


async def test_renamed_definitions_change_the_key_but_not_the_shape(open_board):
    key, shape = await identity(open_board, DEFINITIONS + THEOREM)
    other_key, other_shape = await identity(open_board, renamed(DEFINITIONS + THEOREM))
    assert shape == other_shape
    assert key != other_key


@pytest.mark.parametrize(("old", "new"), [("| .nil, ys => ys", "| .nil, _ => .nil"), ("xs.size + 1", "xs.size + 2")])
async def test_a_definition_changed_at_any_depth_changes_both(open_board, old, new):
    before = await identity(open_board, DEFINITIONS + THEOREM)
    after = await identity(open_board, DEFINITIONS.replace(old, new) + THEOREM)
    assert not set(before) & set(after)


async def test_equal_definitions_in_one_file_are_told_apart(open_board):
    goals = ["A.f 1 = 1", "B.f 1 = 1", "A.f (B.f 1) = A.f 1", "A.f (B.f 1) = B.f 1", "A.f 1 = 1"]
    text = "def A.f (n : Nat) := n\ndef B.f (n : Nat) := n\n" + "".join(f"example : {g} := sorry\n" for g in goals)
    async with open_board(text) as (_, *holes):
        assert len({hole.key for hole in holes}) == 4
        assert holes[0].key == holes[-1].key


def test_our_sha256_agrees_with_hashlib_around_each_block_boundary(plain_lean, tmp_path):
    lengths = [0, 1, 52, 53, 54, 60, 61, 62, 117, 300]
    program = f"#eval for n in {lengths} do IO.println (Swarm.Sha256.hex (\"≤\".pushn 'a' n))"
    (tmp_path / "Hash.lean").write_text((SOURCES / "Swarm/Sha256.lean").read_text("utf-8") + program, "utf-8")
    expected = [hashlib.sha256(("≤" + "a" * n).encode()).hexdigest() for n in lengths]
    assert plain_lean(tmp_path / "Hash.lean").stdout.split() == expected


@pytest.mark.parametrize("module", ["Shapes", "Mathlib"])
async def test_imported_definitions_count_by_content(open_board, plain_lean, tmp_path, monkeypatch, module):
    async def imported(folder, definitions):
        folder.mkdir()
        (folder / f"{module}.lean").write_text(definitions, encoding="utf-8")
        assert plain_lean("-o", f"{module}.olean", f"{module}.lean", cwd=folder).returncode == 0
        monkeypatch.setenv("LEAN_PATH", str(folder))
        return await identity(open_board, f"import {module}\nopen First\n{THEOREM}")

    local = await identity(open_board, DEFINITIONS + THEOREM)
    first = await imported(tmp_path / "first", DEFINITIONS)
    assert (first == local) == (module != "Mathlib")
    assert first == await imported(tmp_path / "again", f"def other := 1\n{DEFINITIONS}")
    assert first != await imported(tmp_path / "changed", DEFINITIONS.replace("ys => ys", "_ => .nil"))
