import random
import tomllib

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from adapters.edits import Edit, apply, skill
from adapters.tasks import Detour, Move, Trace
from lemma_store import events
from swarm.find_adapter import find_adapter
from swarm.training import invention
from swarm.training.ordering import LATEST, order_edit
from swarm.training.tallies import combinations, tally
from swarm.training.traces import detours_of, moves_of
from swarm.workers.steps import Step, steps_of

STEPS = {
    "s/induction": Step("induction", "induction {variable}", each="induction"),
    "s/simp": Step("simp", "simp [{definitions}]"),
    "s/omega": Step("omega", "omega", closes=True),
    "s/rfl": Step("rfl", "rfl", closes=True, heartbeats=100),
}


def won(step, node, route, children, work):
    return [
        events.Attempted(node, "", f"s/{step}", step, "split" if children else "closed", 0, work),
        events.RouteAdded(route, node, children, step, "", f"s/{step}"),
        events.Proved(node, route, ""),
    ]


def test_a_proof_tree_folds_into_single_tactics():
    record = [*won("induction", 1, 11, [2, 3], 5), *won("rfl", 2, 12, [], 1), *won("simp", 3, 13, [4], 20)]
    record += [*won("omega", 4, 14, [], 7), *[events.Attempted(1, "", "s/omega", "omega", "failed", 0, 3)] * 2]
    trace = Trace("", True, tuple(moves_of(record, [1])))
    assert [(step.tactic, work) for step, work in combinations(trace, STEPS)] == [
        ("simp [{definitions}] <;> omega", 27),
        ("induction {variable} <;> solve | rfl | simp [{definitions}] <;> omega", 33),
    ]
    omega = tally([trace])["s/omega"]
    assert (omega.tries, len(omega.wins), omega.wasted) == (3, 1, 6)


def test_a_step_that_wins_rarely_goes_later():
    wins = [Move(name, "finished", traits=("order",), work=50, useful=True) for name in ("sure", "rare")] * 8
    tallies = tally([Trace("", True, (*wins, Move("rare", "failed", traits=("exists", "order"), work=3000, count=60)))])
    assert tallies["sure"].cost() + 2 < tallies["rare"].cost()
    assert tallies["sure"].heartbeats(5000) == 200


@given(st.integers())
def test_invented_steps_are_new_and_survive_being_written(seed):
    steps = invention.invented(invention.VOCABULARY.steps, 5, random.Random(seed))
    assert not set(map(invention.identity, steps)) & set(map(invention.identity, invention.VOCABULARY.steps))
    assert msgspec.convert(tomllib.loads(invention.as_toml(steps))["steps"], list[Step]) == steps


def test_tactics_are_taken_from_the_code_spans_of_notes():
    notes = "Try `simp [Nat.pow_succ]`, never `sorry` or `exact {x}`."
    assert [step.tactic for step in invention.quoted(invention.code_spans(notes))] == ["simp [Nat.pow_succ]"]


def test_work_off_the_proof_is_put_down_to_the_step_that_left_it():
    wrong_turn = [
        events.Attempted(1, "", "s/simp", "simp", "split", 0, 20),
        events.RouteAdded(10, 1, [9], "simp", "", "s/simp"),
        events.Attempted(9, "", "s/omega", "omega", "failed", 0, 300),
    ]
    record = [*wrong_turn, *won("induction", 1, 11, [2], 5), *won("rfl", 2, 12, [], 1)]
    assert detours_of(record, [1], lambda node: ["root"]) == [Detour("s/simp", "s/induction", ("root",), 320)]
    assert detours_of(wrong_turn, [1], lambda node: []) == []


def test_the_order_is_learned_by_trait_beside_the_steps_and_within_bounds():
    adapter = apply(find_adapter("bare"), [Edit("", skill("s", "d", "", invention.as_toml(STEPS.values())))])
    detours = (Detour("s/simp", "s/omega", ("order",), 900), Detour("s/omega", "s/simp", ("lists",), 900))
    traces = [Trace("", True, detours=(*detours, Detour("s/rfl", "s/simp", (), 900)))] * 6
    assert order_edit(adapter, traces[:2]) is None
    learned = adapter
    for _ in range(4):
        learned = apply(learned, filter(None, [order_edit(learned, traces)]))

    def costs(*traits):
        return {entry.step.name: entry.shifted(set(traits)).step.cost for entry in steps_of(learned)}

    assert costs("order")["omega"] < costs("order")["simp"] and costs("lists")["simp"] < costs("lists")["omega"]
    assert 2 < costs()["rfl"] <= 2 + LATEST
    manifest = adapter.files["adapter.toml"].replace("fixed = [", 'fixed = ["order.s/*", ')
    assert order_edit(adapter.edited({"adapter.toml": manifest}), traces) is None
    assert list(learned.changes_from(adapter)) == ["coordination.toml"]
    assert steps_of(learned.edited({"skills/s/steps.toml": ""})) == []  # the table outlives the steps that it names
