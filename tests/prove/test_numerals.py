from swarm.api import prove
from swarm.settings import Settings

# Signed numerals, with no function in the file that says what they are worth.
SIGNED = """\
inductive Tally where
  | none
  | more (rest : Tally)
inductive Balance where
  | credit (t : Tally)
  | debt (t : Tally)
def up : Balance → Balance
  | .credit t => .credit (.more t)
  | .debt .none => .credit .none
  | .debt (.more t) => .debt t
def down : Balance → Balance
  | .debt t => .debt (.more t)
  | .credit .none => .debt .none
  | .credit (.more t) => .credit t
def raise : Tally → Balance → Balance
  | .none, b => b
  | .more t, b => up (raise t b)
def lower : Tally → Balance → Balance
  | .none, b => b
  | .more t, b => down (lower t b)
def pool : Balance → Balance → Balance
  | .credit t, b => raise t b
  | .debt t, b => down (lower t b)
theorem pool_swap (a b c d : Balance) : pool (pool a b) (pool c d) = pool (pool d b) (pool c a) := by
  sorry
"""


def test_a_law_of_the_files_own_numerals_is_proved_through_their_value(tmp_path, plain_lean):
    path = tmp_path / "Signed.lean"
    path.write_text(SIGNED, encoding="utf-8")
    [goal] = prove(path, Settings(heartbeats=40_000, workers=1, timeout=300, use_library=False)).files[0].goals
    assert goal.status == "proved"
    assert "private def valueOfBalance : Balance → Int" in path.read_text(encoding="utf-8")
    assert plain_lean(path).stdout == ""
