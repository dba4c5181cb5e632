import psutil
import pytest

from swarm.lab.client import open_lab
from swarm.lab.policy import LabPolicy
from swarm.workers.refuter import Refuter

pytestmark = pytest.mark.anyio

TRUE = [
    "(a b : Int) : b * (a / b) + a % b = a ∧ (b ≠ 0 → 0 ≤ a % b) ∧ (a - b).toNat = (a - b - 0).toNat",
    "(a b : Int) : a.tdiv b * b + a.tmod b = a ∧ (a * b).natAbs = a.natAbs * b.natAbs",
    "(a b : Nat) : a - b + b = max a b ∧ a / 0 = 0 ∧ a % 0 = a ∧ 2 ^ a = 1 <<< a",
    "(x y : UInt8) : x + y - y = x ∧ (x ^^^ y) ^^^ y = x ∧ (x * y).toNat < 256",
    "(xs : Array Nat) : ∀ i, (h : i < xs.size) → xs[i] ≤ largest xs",
    "(xs : List Int) (n : Nat) : xs.take n ++ xs.drop n = xs ∧ xs.reverse.Perm xs",
    "(s t : String) : (s ++ t).length = s.length + t.length ∧ String.ofList s.toList = s",
    "(c : Char) : c.toLower.isUpper = false",
    "{α β : Type} (f : α → β) (t : Tree α) : t.mirror.toList.map f = (t.toList.map f).reverse",
    "{α : Type u} [BEq α] [LawfulBEq α] (x : α) (xs : List α) : xs.contains x ↔ x ∈ xs",
    "(xs : List Nat) : Sorted (arrange xs) ∧ (arrange xs).Pairwise (· ≤ ·)",
    "(s : Span) : s.high - s.low + s.low = s.high",
    "(n : Nat) (i : Fin n) : i.val + 1 ≤ n",
    "(n : Nat) : ∃ k, n = 2 * k ∨ n = 2 * k + 1",
    "(n : Nat) : ∀ d ∈ digits (n * 137), d < 10",
    "(m n : Nat) : n < ackermann m n",
]

FALSE = {
    "(xs ys : List Nat) : (xs ++ ys).reverse = xs.reverse ++ ys.reverse": {
        "xs := [0], ys := [1]",
        "xs := [1], ys := [0]",
    },
    "(a : Int) : a / 2 * 2 ≥ a": {"a := 1"},
    "(a b : Tally) : a.plus b = a": {"a := .none, b := .more .none"},
    "(n : Nat) : (digits (n * 3)).length < 2": {"n := 4"},
    "(xs : Array Nat) : largest xs ≤ xs.size": {"xs := #[2]"},
    "(s : Span) : s.low < s.high": {"s := ⟨0, 0, by decide⟩"},
    "(xs : List Nat) : ascending xs → xs.length < 5": {"xs := [0, 1, 2, 3, 4]"},
    "(s : String) : s.length = 0": None,
    "(s : String) : s.toList.count '¶' < 2": {'s := "¶¶"'},
    "{α : Type u} (xs : List α) : xs.reverse = xs": None,
    "{α : Type} (t : Tree α) : t.mirror = t": None,
    "(f : Nat → Nat) (a b : Nat) : f a = f b → a = b": None,
    "(f : Bool → Nat) : f true = f false": None,
    "(e : Expr) : execute e.compile [] = [-e.value]": None,
    "(x : UInt8) : x < x + 1": {"x := 255"},
    "(xs : List Nat) : xs ≠ [] → ∃ x ∈ xs, x > 0": {"xs := [0]"},
    "(p q : Prop) : p ∨ q → p": {"p := False, q := True"},
}


@pytest.mark.parametrize("statement", TRUE)
async def test_a_true_statement_passes_its_tests(lab, stated, statement):
    tested = await lab.test((await stated(statement)).goal)
    assert tested.passed >= 15
    assert tested.counterexample is None or not tested.counterexample.certain


@pytest.mark.parametrize("statement", FALSE)
async def test_a_false_statement_is_refuted_by_a_small_counterexample(board, lab, stated, statement):
    node = await stated(statement)
    found = (await lab.test(node.goal, tests=1000)).counterexample
    assert FALSE[statement] is None or str(found) in FALSE[statement]
    assert await Refuter(board, lab).refute(node, found)
    assert node.state == "refuted"


async def test_values_that_lean_does_not_confirm_refute_nothing(board, lab, stated):
    found = (await lab.test((await stated("(n : Nat) : n < 3")).goal)).counterexample
    node = await stated("(n : Nat) : n < n + 3")
    assert not await Refuter(board, lab).refute(node, found)
    assert node.is_open


@pytest.mark.parametrize("statement", ["(n : Nat) : secret n = 0", "(x : Float) : x < x", "(e : Empty) : False"])
async def test_what_cannot_be_computed_is_neither_passed_nor_failed(lab, stated, statement):
    tested = await lab.test((await stated(statement)).goal)
    assert (tested.passed, tested.counterexample) == (0, None)


async def test_the_lab_starts_again_after_its_process_dies(board, stated):
    goal, reports = (await stated("(n : Nat) : n < 4")).goal, []
    others = psutil.Process().children()
    async with open_lab(board.document, LabPolicy(), 0, reports.append) as lab:
        await lab.test(goal)
        (process,) = set(psutil.Process().children()) - set(others)
        process.kill()
        assert (await lab.test(goal)).counterexample is None
        assert str((await lab.test(goal)).counterexample) == "n := 4"
    assert len(reports) == 1 and "crashed" in reports[0]


async def test_a_request_that_takes_too_long_is_killed(board, stated):
    goal, reports = (await stated("(n : Nat) : n < n + 5")).goal, []
    async with open_lab(board.document, LabPolicy(seconds=0.3), 0, reports.append) as lab:
        assert (await lab.test(goal, tests=10**9)).passed == 0
    assert "took over 0.3 s" in reports[0]
