from pathlib import Path

import pytest

from swarm import api
from swarm.settings import Settings
from tests.scripted_model import ScriptedModel

pytestmark = pytest.mark.anyio

SHAPES = Path(__file__).with_name("Shapes.lean").read_text(encoding="utf-8")
TOTAL = "def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => x + total xs\n\n"


async def prove(bench, node, script, lemmas=()):
    result = await bench.board.attempt(node, script, by="test", lemmas=lemmas, closes=True, explain=True)
    assert result.route, (node.name, result.attempt.error)


@pytest.mark.parametrize("script", ["first | omega | rfl", "skip\nfirst\n| omega\n| rfl"], ids=["one line", "lines"])
async def test_every_shape_of_hole_is_found_and_takes_its_proof(workbench, finished, script):
    async with workbench(SHAPES) as bench:
        assert len(bench.holes) == SHAPES.count("sorry") - 1  # one is in a comment
        for root in bench.roots:
            await prove(bench, root, script)
        assert "have ih" not in await finished(bench)


async def test_an_arm_of_a_theorem_may_use_the_theorem_on_what_is_smaller(workbench, finished):
    text = f"""{TOTAL}\
theorem List.total_append : ∀ xs ys : List Nat, total (xs ++ ys) = total xs + total ys
  | [], ys => by sorry
  | x :: xs, ys => by sorry

theorem total_ones (k n : Nat) : total (List.replicate n k) = n * k :=
  match n with
  | 0 => sorry
  | n + 1 => sorry
"""
    async with workbench(text) as bench:
        for root in bench.roots:
            await prove(bench, root, "simp_all [total, List.replicate_succ, Nat.succ_mul] <;> omega")
        assert (await finished(bench)).count("have ih") == 2


async def test_a_definition_is_not_offered_a_section_hypothesis_that_would_change_its_type(workbench):
    text = (
        "variable (n : Nat) (positive : 0 < n)\ndef last : Fin n := ⟨n - 1, sorry⟩\n"
        "def both : Fin n × Fin n := (⟨0, positive⟩, ⟨n - 1, sorry⟩)\n"
    )
    async with workbench(text) as bench:
        assert ["positive" in root.goal.locals for root in bench.roots] == [False, True]


async def test_a_helper_gets_the_opens_of_its_command_and_no_needless_included_variable(workbench, finished):
    text = """\
def Twice.double (n : Nat) := n + n

variable (n : Nat) (positive : 0 < n)
include positive

open Twice in
/-- Its comment. -/
theorem goal : double n = 2 * n ∧ n - 1 < n := sorry
"""
    async with workbench(text) as bench:
        [root] = bench.roots
        closed = await bench.board.propose("(k : Nat) : double k = 2 * k", near=root, name="closed", by="test")
        inside = await bench.board.propose("n - 1 < n", near=root, name="inside", by="test")
        await prove(bench, closed, "simp only [double]; omega")
        await prove(bench, inside, "omega")
        await prove(bench, root, "exact ⟨closed n, inside n positive⟩", [closed, inside])
        solved = await finished(bench)
    assert "open Twice in\nomit positive in\nprivate theorem closed" in solved and solved.count("omit") == 1


def test_a_lemma_about_something_in_the_same_command_becomes_a_have(tmp_path, plain_lean):
    (file := tmp_path / "File.lean").write_text(
        "def pick (n : Nat) : Fin (n + n + 1) :=\n  let twice := fun k : Nat => k + k\n  ⟨twice n, sorry⟩\n"
    )
    reply = "theorem same (k : Nat) : twice k = k + k := by\n  rfl\n\nexample : True := by\n  rw [same]\n  omega"
    with ScriptedModel([f"```lean\n{reply}\n```"]) as model:
        settings = Settings(symbolic=False, model="mock", base_url=model.url, tools=False, agents=1, timeout=100)
        assert api.prove(file, settings).exit_status == 0
    assert "have same (k : Nat) : twice k = k + k := by" in file.read_text() and plain_lean(file).returncode == 0
