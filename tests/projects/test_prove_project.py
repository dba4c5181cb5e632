import json

import pytest

DEFINITIONS = """\
module
/-- Its body is hidden from other modules. -/
public def double (n : Nat) : Nat := n + n
@[simp] public theorem double_eq (n : Nat) : double n = 2 * n := by sorry
"""
USES = """\
module
import Demo.Z
theorem double_double (n : Nat) : double (double n) = 4 * n := sorry
"""


def statuses(result):
    return [(goal["name"], goal["status"]) for file in json.loads(result.stdout)["files"] for goal in file["goals"]]


@pytest.mark.parametrize(
    ("lakefile", "paths"), [("lakefile.toml", ["."]), ("lakefile.lean", ["src/Demo/A.lean", "src/Demo/Z.lean"])]
)
def test_a_later_file_may_rest_on_what_was_just_proved(make_project, swarm, plain_lake, lakefile, paths):
    root = make_project(lakefile, A=USES, Z=DEFINITIONS, Empty="", Finished="import Demo.Z")
    result = swarm("prove", *paths, "--json", cwd=root)
    assert (result.returncode, statuses(result)) == (0, [("double_eq", "proved"), ("double_double", "proved")])
    built = plain_lake("build", cwd=root)
    assert built.returncode == 0
    assert "sorry" not in built.stdout


def test_a_proof_that_rests_on_a_sorry_in_an_import_is_conditional(make_project, swarm):
    root = make_project(A=USES, Z=DEFINITIONS)
    result = swarm("prove", "src/Demo/A.lean", "--json", "--timeout", 5, cwd=root)
    assert (result.returncode, statuses(result)) == (1, [("double_double", "conditional")])


def test_lakes_options_apply_and_an_error_elsewhere_stops_no_other_goal(make_project, swarm):
    root = make_project(build=False, A="theorem unbound : n = n := rfl\ntheorem fine (n : Nat) : n ≤ n + 1 := sorry")
    (root / "swarm.toml").write_text('library = "lemmas.db"')
    result = swarm("prove", ".", "--json", cwd=root)
    assert (result.returncode, statuses(result)) == (1, [("fine", "proved")])
    assert "A.lean:1:18" in result.stderr
    assert (root / "lemmas.db").exists()


def test_an_unbuilt_project_gets_advice(make_project, swarm):
    root = make_project(build=False, A=USES, Z=DEFINITIONS)
    result = swarm("prove", "src/Demo/A.lean", cwd=root)
    assert result.returncode == 3
    assert "Run `lake build`" in result.stderr


def test_a_precompiled_tactic_is_loaded_as_a_plugin(make_project, swarm):
    tactic = (
        'import Lean.Elab.Tactic.Basic\nelab "finish" : tactic => do Lean.Elab.Tactic.evalTactic (← `(tactic| omega))'
    )
    goal = "import Demo.Tactic\ntheorem both (n : Nat) : n ≤ n + 1 ∧ 0 + n = n := ⟨by finish, sorry⟩"
    root = make_project(extra="precompileModules = true\n", Tactic=tactic, A=goal)
    result = swarm("prove", ".", "--json", cwd=root)
    assert (result.returncode, statuses(result)) == (0, [("both", "proved")])


def test_a_project_that_no_longer_builds_is_repaired_in_import_order(make_project, swarm, plain_lake):
    root = make_project(
        Base="theorem base (n : Nat) : n < n + 1 := Nat.lt_succ_self n\n",
        Above="import Demo.Base\ntheorem above (n : Nat) : n < n + 2 := Nat.lt_succ_of_lt (base n)\n",
    )
    for file in (root / "src" / "Demo").iterdir():
        file.write_text(file.read_text().replace("Nat.lt_", "Nat.gone_"))
    done = swarm("prove", root, "--repair")
    assert done.returncode == 0, done.stderr
    assert plain_lake("build", cwd=root).returncode == 0
