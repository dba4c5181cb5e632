import anyio
import pytest

from lean_project import document as document_module
from lean_project import process, server
from lean_project.document import BadStatement
from lean_project.messages import Goal
from lean_project.pool import open_pool
from lean_project.server import Refused

TEXT = """\
def twice : Nat → Nat
  | 0 => 0
  | n + 1 => twice n + 2
theorem unfinished (n : Nat) : twice n = n + n := by sorry
theorem goal (n : Nat) : twice n = 2 * n := by sorry
"""
# Syntax that the file itself declares is allowed, which lets a test misbehave.
UNRULY = """\
import Lean
elab "hang" : tactic => IO.sleep 600000
elab "crash" : tactic => IO.Process.exit 9
theorem goal (n : Nat) : n + 0 = n := by sorry
"""


@pytest.fixture
async def document(opened):
    async with opened(TEXT) as document:
        yield document


def last_goal(document):
    return document.holes[-1].gap.goals[0]


async def test_a_split_leaves_saved_goals_with_named_hypotheses(document):
    split = await document.run(last_goal(document), "induction n")
    assert [(goal.tag, goal.names) for goal in split.goals] == [("zero", []), ("succ", ["n", "ih"])]
    assert (await document.run(split.goals[1], "rw [twice, ih]; omega")).outcome == "closed"


async def test_a_scripts_sorrys_become_goals(document):
    attempt = await document.run(last_goal(document), "induction n with\n| zero => rfl\n| succ k ih => sorry")
    [gap] = attempt.gaps
    assert attempt.outcome == "split" and gap.goals[0].text.endswith("⊢ twice (k + 1) = 2 * (k + 1)")


async def test_errors_come_with_their_place_on_request(document):
    attempt = await document.run(last_goal(document), "skip\nexact nonsense", explain=True)
    assert attempt.outcome == "failed" and attempt.error.startswith("2:6: Unknown identifier")


async def test_heartbeats_limit_an_attempt(document):
    assert (await document.run(last_goal(document), "induction n <;> grind [twice]", heartbeats=1)).outcome == "timeout"


async def test_a_proof_tells_which_sorry_it_leans_on(document):
    attempt = await document.run(last_goal(document), "rw [unfinished]; omega")
    assert attempt.leans == [document.holes[0].command.start]


async def test_helpers_are_assumed_and_the_used_ones_reported(document):
    goal = last_goal(document)
    needed = await document.state(goal, "twice_eq", "∀ (k : Nat), twice k = 2 * k")
    idle = await document.state(goal, "twice_seven", ": twice 7 = 14")
    attempt = await document.run(goal, "simp only [twice_eq, twice_seven]", helpers=[needed, idle])
    assert (attempt.outcome, attempt.used, attempt.cited) == ("closed", ["twice_eq"], ["twice_eq", "twice_seven"])
    assert needed.signature == "(k : Nat) : twice k = 2 * k" and needed.goal.key == goal.key


async def test_a_helper_takes_no_name_that_the_file_uses_later(document):
    assert (await document.state(document.holes[0].gap.goals[0], "goal", "True")).name == "goal_aux"


@pytest.mark.parametrize("statement", ["Nat", "twice = 3", "True := trivial\n#eval 1", "(by_elab pure default : Prop)"])
async def test_a_bad_statement_is_refused(document, statement):
    with pytest.raises(BadStatement):
        await document.state(last_goal(document), "helper", statement)


@pytest.mark.parametrize(
    "script",
    [
        "run_tac pure ()",
        "exact by_elab pure default",
        "native_decide",
        "decide +native",
        "exact sorryAx _ false",
        "set_option debug.skipKernelTC true in omega",
        'have := include_str "File.lean"',
        "exact unsafe default",
    ],
)
async def test_a_candidate_can_neither_run_programs_nor_add_axioms(opened, script):
    async with opened("import Lean\nexample : 2 + 2 = 4 := sorry") as document:
        attempt = await document.run(last_goal(document), script, explain=True)
        assert attempt.outcome == "failed" and ("not allowed" in attempt.error or "may set only" in attempt.error)


async def test_goals_outlive_their_server(document):
    split = await document.run(last_goal(document), "induction n")
    helper = await document.state(last_goal(document), "twice_eq", "∀ k, twice k = 2 * k")
    document.server.stop()
    assert (await document.run(split.goals[1], "exact twice_eq _", helpers=[helper])).outcome == "closed"


async def test_forgotten_goals_are_made_again(document, monkeypatch):
    monkeypatch.setattr(document_module, "MAX_SAVED_SPLITS", 1)
    first = await document.run(last_goal(document), "induction n")
    for _ in range(3):
        await document.run(last_goal(document), "cases n")
    assert (await document.run(first.goals[0], "rfl")).outcome == "closed"


async def test_a_crash_loses_only_the_attempt_that_caused_it(opened):
    outcomes = {}
    async with opened(UNRULY) as document, anyio.create_task_group() as tasks:

        async def attempt(script):
            outcomes[script] = (await document.run(last_goal(document), script)).outcome

        for script in ("crash", "grind", "omega"):
            tasks.start_soon(attempt, script)
    assert outcomes == {"crash": "lost", "grind": "closed", "omega": "closed"}


async def test_a_tactic_that_ignores_cancellation_costs_a_restart(opened, monkeypatch):
    monkeypatch.setattr(server, "GRACE_SECONDS", 0.1)
    async with opened(UNRULY) as document:
        generation = document.server.generation
        assert (await document.run(last_goal(document), "hang", seconds=1)).outcome == "timeout"
        while document.server.generation == generation:
            await anyio.sleep(0.1)
        assert (await document.run(last_goal(document), "rfl")).outcome == "closed"


async def test_a_server_past_its_memory_limit_is_stopped(opened, monkeypatch):
    async with open_pool(print) as pool, opened(UNRULY, pool) as document:
        monkeypatch.setattr(process, "MEMORY_SHARE", 0)  # for the process that retries
        (await document.server.start()).memory_limit = 0
        attempt = await document.run(last_goal(document), "hang")
        assert attempt.outcome == "lost" and "memory" in attempt.error


async def test_a_request_that_is_cancelled_before_it_is_sent_costs_no_restart(opened, monkeypatch):
    monkeypatch.setattr(server, "GRACE_SECONDS", 0)
    async with opened(UNRULY) as document:
        generation = document.server.generation
        with anyio.CancelScope() as scope:
            scope.cancel()
            await document.run(last_goal(document), "rfl")
        await anyio.sleep(2 * server.WATCH_SECONDS)
        assert document.server.generation == generation


async def test_a_goal_that_nothing_refers_to_is_dropped_and_one_beneath_it_is_not(opened):
    async with opened("example (p q : Prop) (h : p) : p ∧ (q → p) := sorry") as document:
        [goal] = document.holes[0].gap.goals
        idle = (await document.run(goal, "constructor")).goals[0].id
        [deep] = (await document.run((await document.run(goal, "constructor")).goals[1], "intro")).goals
        await document.run(goal, "constructor")
        with pytest.raises(Refused, match="not saved"), anyio.fail_after(60):
            while True:  # until Lean has heard
                await document.server.request("negate", {"document": document._number, "goal": idle, "save": "x"}, Goal)
        document.server.stop()
        assert (await document.run(deep, "exact h")).outcome == "closed"


async def test_a_catch_all_pattern_that_does_not_apply_costs_little_and_one_that_does_is_used(opened):
    text = """\
def rising : List Nat → Bool
  | x :: y :: rest => x ≤ y && rising (y :: rest)
  | _ => true
example (n : Nat) (xs : List Nat) (h : rising (n :: xs)) : rising [n] ∧ rising xs := sorry
example (xs : List Nat) (h : ∀ x y rest, xs ≠ x :: y :: rest) : rising xs := sorry
"""
    async with opened(text) as document:
        stuck, short = [await document.run(hole.gap.goals[0], "simp_all [rising]") for hole in document.holes]
    assert [goal.text.rpartition("⊢ ")[2] for goal in stuck.goals] == ["rising xs = true"]
    assert stuck.heartbeats < 300
    assert short.outcome == "closed"
