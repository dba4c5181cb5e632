import json

import pytest

pytestmark = pytest.mark.anyio


async def keys(stated, conjectures):
    return {(await stated(conjecture.statement)).key: conjecture for conjecture in conjectures}


@pytest.mark.parametrize(
    ("stuck", "lemma", "name", "use"),
    [
        (
            "{α : Type} (t : Tree α) : (t.collect []).length = t.size",
            "{α : Type} (t : Tree α) (xs : List α) : (t.collect xs).length = t.size + xs.length",
            "length_collect",
            "rewrite",
        ),
        (
            "(a b : Tally) : (a.plus b.more).plus a = a.plus a",
            "(a b : Tally) : a.plus b = b.plus a",
            "plus_comm",
            "permutation",
        ),
        (
            "(p q : List Instruction) (s : List Int) : execute (p ++ q) s = s",
            "(p q : List Instruction) (s : List Int) : execute (p ++ q) s = execute q (execute p s)",
            "execute_append",
            "rewrite",
        ),
    ],
)
async def test_the_explorer_states_the_lemma_that_rewrites_a_goal(lab, stated, stuck, lemma, name, use):
    found = await keys(stated, await lab.explore((await stated(stuck)).goal))
    conjecture = found[(await stated(lemma)).key]
    assert (conjecture.name, conjecture.use) == (name, use)


async def test_the_explorer_does_not_offer_a_goal_as_its_own_lemma(lab, stated):
    node = await stated("{α : Type} (t : Tree α) : t.mirror.mirror = t")
    assert node.key in await keys(stated, await lab.explore(node.goal))
    assert node.key not in await keys(stated, await lab.explore(node.goal, avoid=[node.goal]))


@pytest.mark.parametrize(
    ("stuck", "general"),
    [
        (
            "(x : Nat) (xs : List Nat) (ih : Sorted (arrange xs)) (idle : x < 3) : Sorted (place x (arrange xs))",
            "(x : Nat) (xs : List Nat) : Sorted xs → Sorted (place x xs)",
        ),
        ("(a : Tally) : a.plus a.more = (a.plus a).more", "(a b : Tally) : a.plus b.more = (a.plus b).more"),
        ("(xs : List Nat) : total.go xs 0 = xs.sum", "(xs : List Nat) (n : Nat) : total.go xs n = xs.sum + n"),
    ],
)
async def test_the_generaliser_states_what_induction_can_prove(lab, stated, stuck, general):
    assert (await stated(general)).key in await keys(stated, await lab.generalise((await stated(stuck)).goal))


THEOREMS = """
theorem collect_nil {α : Type} (t : Tree α) : t.collect [] = t.toList := sorry
theorem total_eq (xs : List Nat) : total xs = xs.sum := sorry
theorem compile_correct (e : Expr) : execute e.compile [] = [e.value] := sorry
theorem plus_comm (a b : Tally) : a.plus b = b.plus a := sorry
theorem length_arrange (xs : List Nat) : (arrange xs).length = xs.length := sorry
theorem arrange_id (xs : List Nat) : xs ≠ [] → arrange xs = xs := sorry
"""


def test_prove_finds_the_missing_lemmas_and_refutes_the_false_goal(swarm, tmp_path, definitions, plain_lean):
    (tmp_path / "File.lean").write_text(definitions + THEOREMS, encoding="utf-8")
    done = swarm("prove", "File.lean", "--json", "--no-library", "--timeout", 400)
    goals = json.loads(done.stdout)["files"][0]["goals"]
    assert [goal["status"] for goal in goals] == ["proved"] * 5 + ["refuted"]
    assert goals[-1]["counterexample"] == "xs := [1, 0]"
    assert all(goal["helpers"] for goal in goals[:3])
    checked = plain_lean("File.lean", cwd=tmp_path)
    assert checked.returncode == 0 and checked.stdout.count("warning") == 1
