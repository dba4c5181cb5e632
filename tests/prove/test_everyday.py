"""Each file of `everyday/` needs the technique that it is named for."""

import shutil
from pathlib import Path

import pytest

from lemma_store.events import Notice
from swarm.api import Observer, prove
from swarm.settings import Settings

SETTINGS = Settings(heartbeats=40_000, workers=1, timeout=300, use_library=False)


@pytest.mark.parametrize("source", sorted(Path(__file__).with_name("everyday").glob("*.lean")), ids=lambda p: p.stem)
def test_everyday_goals_are_proved_and_compile_in_silence(source, tmp_path, plain_lean):
    path = shutil.copy(source, tmp_path)
    heard = []
    goals = prove(path, SETTINGS, Observer(on_event=heard.append)).files[0].goals
    assert {goal.status for goal in goals} == {"proved"}
    assert not [event for event in heard if isinstance(event, Notice) and "crashed" in event.text]
    assert plain_lean(path).stdout == ""


def test_a_goal_about_an_unwritten_definition_says_so_and_ends_early(tmp_path):
    path = tmp_path / "Unwritten.lean"
    path.write_text("def mix (a b : List Nat) : List Nat := sorry\ntheorem t (a b) : mix a b = a ++ b := sorry\n")
    goal = prove(path, SETTINGS).files[0].goals[-1]
    assert (goal.status, goal.reason) == ("open", "it is about `mix`, whose definition is `sorry`")
    assert sum(goal.tried.values()) < 300
