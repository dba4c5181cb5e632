import shutil
from pathlib import Path

import pytest

from swarm.api import prove
from swarm.settings import Settings


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    path = Path(shutil.copy(Path(__file__).with_name("Loops.lean"), tmp_path_factory.mktemp("loops")))
    goals = prove(path, Settings(heartbeats=150_000, workers=1, timeout=300, use_library=False)).files[0].goals
    return path, {goal.name: goal for goal in goals}


def test_a_recursive_loops_invariant_is_stated_as_a_lemma(solved):
    goal = solved[1]["counter"]
    [lemma] = goal.helpers
    assert goal.status == "proved" and "firstAbove_spec" in lemma
    assert "(∀ (j : Nat), j < i → xs[j]! ≤ limit) →\n    firstAbove xs limit i ≤ xs.size ∧" in lemma


@pytest.mark.parametrize(
    ("name", "means"),
    [
        ("fold", "foldl_invariant"),
        ("earlyReturn", "forIn_invariant"),
        ("twoCounts", "forIn_invariant"),
        ("list", "lastZero_spec"),
    ],
)
def test_each_kind_of_loop_is_proved_by_its_invariant(solved, name, means):
    goal = solved[1][name]
    assert goal.status == "proved" and means in goal.proof


def test_the_proofs_compile_with_no_message(solved, plain_lean):
    assert plain_lean(solved[0]).stdout == ""
