from swarm.api import prove
from swarm.settings import Settings

# The goal as it stands is no induction hypothesis: it says nothing of a search that is under way.
SEARCH = """\
def firstAbove (xs : Array Nat) (limit i : Nat) : Nat :=
  if i < xs.size then if xs[i]! > limit then i else firstAbove xs limit (i + 1) else i
def IsFirst (xs : Array Nat) (limit r : Nat) : Prop :=
  r ≤ xs.size ∧ ∀ j, j < r → xs[j]! ≤ limit
theorem found (xs : Array Nat) (limit : Nat) : IsFirst xs limit (firstAbove xs limit 0) := by
  sorry
"""


def test_a_loops_invariant_is_found_and_stated_as_a_lemma(tmp_path, plain_lean):
    path = tmp_path / "Search.lean"
    path.write_text(SEARCH, encoding="utf-8")
    [goal] = prove(path, Settings(heartbeats=60_000, workers=1, timeout=300)).files[0].goals
    [lemma] = goal.helpers
    assert goal.status == "proved" and "firstAbove_spec" in lemma
    assert "IsFirst xs limit i →\n    IsFirst xs limit (firstAbove xs limit i)" in lemma
    assert plain_lean(path).stdout == ""
