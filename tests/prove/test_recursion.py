from swarm.api import prove
from swarm.settings import Settings

TEXT = """\
inductive Folder where
  | mk (bytes : Nat) (entries : List (String × Folder))
mutual
def Folder.usage : Folder → Nat
  | .mk bytes entries => bytes + usages entries
def usages : List (String × Folder) → Nat
  | [] => 0
  | (_, folder) :: rest => folder.usage + usages rest
end
mutual
def Folder.emptied : Folder → Folder
  | .mk _ entries => .mk 0 (allEmptied entries)
def allEmptied : List (String × Folder) → List (String × Folder)
  | [] => []
  | (name, folder) :: rest => (name, folder.emptied) :: allEmptied rest
end
theorem usage_emptied (folder : Folder) : folder.emptied.usage = 0 := by
  sorry

def distinct : List Nat → List Nat
  | [] => []
  | x :: xs => x :: distinct (xs.filter (x < ·))
termination_by xs => xs.length
decreasing_by simp; exact Nat.lt_succ_of_le (Nat.le_trans (List.length_filter_le _ _) (by simp))
theorem length_distinct (xs : List Nat) : (distinct xs).length ≤ xs.length := by
  sorry

inductive Pattern where
  | never | empty | letter (c : Nat) | either (a b : Pattern)
def Pattern.after (c : Nat) : Pattern → Pattern
  | .letter d => if c = d then .empty else .never
  | .either a b => .either (a.after c) (b.after c)
  | _ => .never
def Pattern.isDone : Pattern → Bool
  | .empty => true
  | .either a b => a.isDone || b.isDone
  | _ => false
def Pattern.fits : Pattern → List Nat → Bool
  | p, [] => p.isDone
  | p, c :: cs => (p.after c).fits cs
theorem fits_either (a b : Pattern) (cs : List Nat) (h : a.fits cs = true) :
    (Pattern.either b (.either a b)).fits cs = true := by
  sorry
"""


def test_nested_types_filtered_recursion_and_catch_all_patterns_are_within_reach(tmp_path, plain_lean):
    path = tmp_path / "Recursion.lean"
    path.write_text(TEXT, encoding="utf-8")
    goals = prove(path, Settings(heartbeats=60_000, workers=1, timeout=300, use_library=False)).files[0].goals
    assert [goal.status for goal in goals] == ["proved"] * 3
    assert "using Folder.rec" in goals[0].proof
    assert plain_lean(path).stdout == ""
