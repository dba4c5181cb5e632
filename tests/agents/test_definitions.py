"""Agents add helper definitions, and the verdict stays as strict."""

import pytest

from lemma_store import events
from swarm.resume.past import Past
from swarm.resume.replay import replay

PROBLEM = """\
namespace Demo
def go : List Nat → Nat → Nat
  | [], a => a
  | x :: xs, a => go xs (a + x)

theorem go_append (xs ys : List Nat) : go (xs ++ ys) 0 = go xs 0 + go ys 0 := by
  sorry
end Demo
"""
TOTAL = "@[simp] def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => x + total xs\n"
LEMMAS = """\
theorem go_eq (xs : List Nat) (a : Nat) : go xs a = a + total xs := by
  induction xs generalizing a <;> simp [go, total, *] <;> omega
theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by
  fun_induction total xs <;> simp [total, *] <;> omega
"""
MAIN = "example : True := by simp [go_eq, total_append]"


async def proved(here):
    result, solved = await here.bench.finish()
    assert [goal.status for goal in result.goals] == ["proved"]
    return solved.text.decode()


@pytest.mark.parametrize("header", ["", "module\n"])
async def test_a_definition_is_shared_and_goes_in_the_file_only_if_the_proof_needs_it(room, header):
    async with room(header + PROBLEM) as here:
        ann, bob = here.agent("ann"), here.agent("bob")
        assert "Defined `total`" in await ann("check", code=f"{TOTAL}\ninductive Idle : Prop where | one : Idle")
        assert "ann added a helper definition" in await bob("check", code=LEMMAS)
        here.bench.board.document.server.stop()
        assert "go_append is proved" in await bob("check", code=MAIN)
        text = await proved(here)
    assert "private def total" in text
    assert "Idle" not in text


async def test_a_second_version_gets_a_name_of_its_own(room):
    async with room(PROBLEM) as here:
        ann = here.agent("ann")
        await ann("check", code="def total (xs : List Nat) : Nat := 0\ntheorem zero : total [1] = 0 := rfl")
        assert "Defined `total_2`" in await ann("check", code=TOTAL + LEMMAS + MAIN)
        assert "Defined `total_2`" in await ann("check", code=TOTAL)
        assert "total_2 xs" in await proved(here)


async def test_search_the_journal_and_the_library_all_handle_it(room):
    sketch = "theorem go_eq (xs : List Nat) (a : Nat) : go xs a = a + total xs := sorry\n"
    async with room(PROBLEM, symbolic=True) as here:
        ann = here.agent("ann")
        await ann("check", code=TOTAL + sketch + LEMMAS[LEMMAS.index("theorem total_append") :] + MAIN)
        await ann("auto", goal=here.bench.roots[0].id, seconds=200)
        await proved(here)
    [past] = Past(here.seen).files.values()
    async with room(PROBLEM, use_library=False) as here:
        await replay(here.bench.board, past, here.bench.roots, 0)
        await proved(here)
    async with room(PROBLEM) as here:
        [root] = here.bench.roots
        await here.bench.board.shelf.replay(root, here.team.run.library.get(root.key))
        assert "private def total" in await proved(here)


async def test_a_definition_can_neither_run_a_program_nor_hide_a_gap(room):
    refused = {
        "def a : Nat := sorry": "no `sorry`",
        "def a : False := by native_decide": "not allowed",
        "def a (n : Nat) : False := a n": "termination",
        "partial def a (n : Nat) : Nat := a n": "termination",
        "def a : Nat := by_elab pure default": "not allowed",
        "def a : Nat := b where @[init] b := 1": "attributes are not allowed",
        "inductive A | b deriving Repr": "not allowed",
        "def _root_.a := 1": "_root_",
    }
    async with room(PROBLEM) as here:
        ann = here.agent("ann")
        for code, cause in refused.items():
            assert cause in await ann("check", code=code), code
        assert "FAILED" in await ann("check", code="def go (xs : List Nat) (a : Nat) := 0\nexample : True := rfl")
    assert not any(isinstance(event, events.Defined) for event in here.seen)
