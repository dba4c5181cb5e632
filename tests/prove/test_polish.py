from swarm.api import prove
from swarm.settings import Settings
from swarm.tactic import CHAIN, Tactic, premise_name

SOURCE = """\
def one := 1
def two := 2
def twice : List Nat → List Nat
  | [] => []
  | x :: xs => x :: x :: twice xs
theorem one_eq : one = 1 := rfl
theorem length_twice (xs : List Nat) : (twice xs).length = 2 * xs.length := sorry
"""
STEPS = """\
[[steps]]
name = "everything"
tactic = "induction xs <;> simp [twice, two] <;> grind [one, two, one_eq, Nat.mul_add] <;> omega"
"""


def test_what_a_step_did_not_use_is_left_out(tmp_path):
    skill = tmp_path / "adapter" / "skills" / "all"
    skill.mkdir(parents=True)
    (tmp_path / "adapter" / "adapter.toml").write_text('format = 1\nname = "one"\ndescription = "One step"\n')
    (skill / "SKILL.md").write_text("---\nname: all\ndescription: One step.\n---\n")
    (skill / "steps.toml").write_text(STEPS)
    (tmp_path / "A.lean").write_text(SOURCE, encoding="utf-8")
    [goal] = prove(tmp_path / "A.lean", Settings(adapter=str(tmp_path / "adapter"), use_library=False)).files[0].goals
    assert (goal.status, goal.proof) == ("proved", "induction xs <;> simp [twice] <;> grind")


def test_a_tactic_loses_only_its_last_link():
    tactic = Tactic.from_template("cases x <;> simp [{names}] <;> grind [{names}]", {}, {"names": ["a", "b"]})
    assert str(tactic.without([CHAIN, "a"])) == "cases x <;> simp [b]"


def test_a_premise_is_named_for_its_lemma():
    assert set(map(premise_name, ["p", "← p", "= p", "!p", "→ p", "(p ..).mem_iff"])) == {"p"}
