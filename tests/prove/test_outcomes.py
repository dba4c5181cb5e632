import anyio
import pytest

from lemma_store import events
from swarm.api import Observer, prove, prove_async
from swarm.settings import Settings

SUM = "def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => x + total xs\n"
APPEND = "theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by\n  sorry\n"


@pytest.fixture
def attempt(tmp_path):
    def run(text, observer=None, **settings):
        path = tmp_path / "File.lean"
        path.write_bytes(text.encode())
        [result] = prove(path, Settings(**{"heartbeats": 20_000, "timeout": 300, **settings}), observer).files
        return result, path.read_bytes().decode()

    return run


def statuses(result):
    return [goal.status for goal in result.goals]


def test_an_induction_is_shared_out_and_written_with_the_files_line_ends(attempt, plain_lean, tmp_path):
    heard = []
    result, text = attempt((SUM + APPEND).replace("\n", "\r\n"), Observer(on_event=heard.append), workers=2)
    assert statuses(result) == ["proved"] and "induction" in text and "\n" not in text.replace("\r\n", "")
    assert {event.by for event in heard if isinstance(event, events.Attempted)} >= {"search-1", "search-2"}
    assert plain_lean(tmp_path / "File.lean").stdout == ""


def test_the_tactics_come_from_the_adapter(attempt):
    result, text = attempt("example (n : Nat) : n ≤ n := sorry\n", adapter="bare")
    assert statuses(result) == ["open"] and "sorry" in text


def test_a_second_run_is_served_by_the_library(attempt):
    assert [attempt(SUM + APPEND)[0].goals[0].from_library for _ in range(2)] == [0, 1]


def test_a_statement_about_a_missing_value_is_only_conditional(attempt):
    result, text = attempt("def size : Nat := sorry\ntheorem t : size ≤ size + 1 := by sorry\n")
    assert statuses(result) == ["open", "conditional"] and text.startswith("def size : Nat := sorry\n")


def test_a_proof_from_an_unproved_theorem_is_only_conditional(attempt):
    text = "opaque f : Nat → Nat\ntheorem big (n : Nat) : f n > 5 := sorry\ntheorem positive : f 1 > 0 := sorry\n"
    assert statuses(attempt(text)[0]) == ["open", "conditional"]


def test_a_clean_proof_is_preferred_to_one_from_an_unproved_theorem(attempt):
    text = SUM + APPEND + APPEND.replace("total_append", "again")
    result, _ = attempt(text, theorems=("again",), workers=1)
    assert statuses(result) == ["proved"] and "total_append" not in result.goals[0].proof


def test_an_error_elsewhere_stops_no_goal_but_is_reported(attempt):
    result, text = attempt('def bad : Nat := "text"\ntheorem t (n : Nat) : n ≤ n + 1 := by sorry\n')
    assert statuses(result) == ["proved"] and "sorry" not in text
    assert len(result.errors) == 1 and not result.is_complete


def test_nothing_is_proved_in_a_file_that_does_not_parse(attempt):
    assert statuses(attempt("theorem t (n : Nat) : n ≤ n + 1 := by sorry\ndef bad (n : Nat := 1\n")[0]) == [
        "conditional"
    ]


def test_a_sorry_behind_a_macro_is_an_open_goal(attempt):
    assert statuses(attempt('macro "later" : tactic => `(tactic| sorry)\ntheorem t : 1 = 1 := by later\n')[0]) == [
        "open"
    ]


def test_an_open_goal_shows_what_remains_and_what_was_tried(attempt):
    [goal] = attempt("opaque f : Nat → Nat\ntheorem t (n : Nat) : n ≤ n ∧ f n = 0 := sorry\n")[0].goals
    assert goal.status == "open" and goal.tried and "f " in goal.remaining[0] and "∧" not in goal.remaining[0]


def test_only_the_definitions_that_a_proof_needs_are_listed(attempt):
    text = "def spare (n : Nat) := n * n\ndef first (a _b : Nat) := a\n"
    text += "theorem t (n : Nat) : first n (spare n) + 1 > n := sorry"
    proof = attempt(text)[0].goals[0].proof
    assert "first" in proof and "spare" not in proof


def test_a_save_during_the_run_is_kept_and_still_gets_its_proofs(attempt, tmp_path):
    path = tmp_path / "File.lean"

    def save(event):
        if isinstance(event, events.Proved) and "a note" not in path.read_text(encoding="utf-8"):
            path.write_text("-- a note\n" + SUM + APPEND, encoding="utf-8")

    result, text = attempt(SUM + APPEND, Observer(on_event=save), use_library=False)
    assert statuses(result) == ["proved"] and text.startswith("-- a note\n") and "sorry" not in text


def test_a_file_that_keeps_changing_gets_a_patch(attempt, tmp_path):
    path = tmp_path / "File.lean"

    def save(event):
        if isinstance(event, events.FileOpened):
            path.write_text(path.read_text(encoding="utf-8") + "-- more\n", encoding="utf-8")

    result, text = attempt("example : 1 + 1 = 2 := sorry\n", Observer(on_event=save))
    assert text.startswith("example : 1 + 1 = 2 := sorry\n-- more\n") and not result.is_complete
    assert "+example : 1 + 1 = 2 := by" in (tmp_path / "File.lean.swarm.patch").read_text()


async def test_a_file_that_was_saved_before_the_run_was_stopped_gets_a_patch(tmp_path):
    (path := tmp_path / "File.lean").write_text("example : 1 + 1 = 2 := sorry\n")
    stop = anyio.Event()

    def save_and_stop(event):
        if isinstance(event, events.Proved):
            path.write_text("-- a note\nexample : 1 + 1 = 2 := sorry\n")
            stop.set()

    await prove_async(path, Settings(use_library=False), Observer(on_event=save_and_stop), stop=stop)
    assert path.read_text().startswith("-- a note\n")
    assert "+example : 1 + 1 = 2 := by" in (tmp_path / "File.lean.swarm.patch").read_text()


def test_a_section_hypothesis_that_would_change_the_type_is_neither_used_nor_overlooked(attempt):
    text = "variable (n : Nat) (positive : 0 < n)\nexample : n ≠ 0 ∨ n < 1 := sorry\nexample : n ≠ 0 := sorry\n"
    result, _ = attempt(text + "example : 0 < n ∧ n ≠ 0 := ⟨positive, sorry⟩\n", workers=1)
    assert statuses(result) == ["proved", "open", "proved"]
    assert "(n := 0) without the section's positive" in result.goals[1].reason


def test_a_power_too_large_to_compute_is_named_instead(tmp_path):
    (file := tmp_path / "A.lean").write_text(
        "theorem a (x : Int) (h : x = 3 ^ 99999999999) : x > 0 := by sorry\n"
        "theorem b : ∀ n : Nat, n = 2 ^ 2 ^ 40 + 1 → 1 < n := by sorry\n"
        "theorem c : 7 ^ 7 ^ 30 % 10 = 7 := by sorry\n",
        encoding="utf-8",
    )
    seen = []
    assert prove(file, Settings(timeout=200), Observer(on_event=seen.append)).exit_status == 0
    assert not [event for event in seen if isinstance(event, events.Attempted) and event.outcome == "lost"]


def test_a_theorem_may_be_named_like_a_definition_that_it_unfolds(tmp_path):
    (file := tmp_path / "A.lean").write_text(
        "def Box.big (n : Nat) := 1 < n\ndef Box.Good (n : Nat) := 5 < n\n"
        "theorem Box.Good.big (h : Box.Good n) : Box.big n := by sorry\n"
    )
    assert prove(file).exit_status == 0
    assert "clear" not in file.read_text()


def test_a_hypothesis_that_the_proof_does_without_leaves_no_warning(tmp_path, plain_lean):
    path = tmp_path / "Idle.lean"
    path.write_text(
        "theorem first (é : Nat) : é ≤ é + 1 := by\n  sorry\n"
        "theorem second (n m : Nat) (idle : m * m > 4) (h : n > 2) : n > 1 := by\n  sorry\n",
        encoding="utf-8",
    )
    goals = prove(path, Settings(workers=1, use_library=False)).files[0].goals
    assert [goal.status for goal in goals] == ["proved", "proved"]
    assert goals[1].proof.startswith("have _ := idle")
    assert plain_lean(path).stdout == ""
