"""The parts that need neither Lean nor PyTorch."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters import edits
from adapters.budget import Cost
from adapters.errors import AdapterError
from adapters.policy.card import card_of
from adapters.policy.experience import consolidate, size
from adapters.policy.harnessadapt import improves
from adapters.policy.methods import load_policy_method
from adapters.policy.reward import advantages, curiosity, reward
from adapters.policy.tree import Tree
from adapters.policy.turns import Question, Turn
from adapters.tasks import Rollout, Task, Trace
from swarm.policy.observation import observation


def turn(action, prompt="", **fields):
    return Turn(Question(prompt, (action,)), action, **fields)


def episode(won, *turns):
    return Rollout(Task("", "", "", ""), Trace("", won, turns=turns), float(won), "", Cost())


def test_the_reward_is_the_published_formula():
    turns = [turn("simp"), turn("simp"), turn("recall"), turn("nonsense", valid=False)]
    assert reward(True, turns, 10, 0.5) == pytest.approx(10 + 6 / 10 + 0.5 * 3 / 4 - 0.1 - 0.1)
    assert reward(False, [turn("simp")] * 30, 30, 0) == pytest.approx(-1)
    assert reward(False, [turn("simp", "one goal"), turn("simp", "another")], 10, 0) == 0
    assert [curiosity(update, 150) for update in (0, 75, 150, 400)] == pytest.approx([1, 0.5, 0, 0])


@given(st.lists(st.integers(-10, 120).map(lambda tenths: tenths / 10), min_size=2, max_size=8))
def test_advantages_are_centred_and_keep_the_order_of_rewards(rewards):
    gains = advantages(rewards)
    assert sum(gains) == pytest.approx(0, abs=1e-6)
    assert [gain for _, gain in sorted(zip(rewards, gains, strict=True))] == sorted(gains)


@given(st.lists(st.lists(st.integers(1, 3), max_size=4).map(lambda t: (*t, 0)), min_size=2, max_size=6, unique=True))
def test_a_tree_tells_all_actions_apart_and_shows_each_edge_its_own_past(actions):
    tree = Tree.of([7, 8], actions)
    assert len(set(tree.paths)) == len(actions)
    for action, path in zip(actions, tree.paths, strict=True):
        for depth, edge in enumerate(path):
            place, *text = tree.edges[edge]
            while place >= 0:
                text, place = [tree.tokens[place], *text], tree.parents[place]
            assert text == [7, 8, *action[: depth + 1]]


def test_consolidation_adds_updates_merges_and_spares_what_was_recalled(basic):
    def after(adapter, *rollouts):
        edit, tally = consolidate(adapter, rollouts, capacity=2)
        return edits.apply(adapter, [edit]), tally

    long, used = "a b c d e", "omega closes arithmetic"
    notes = [turn("note", text=text) for text in (long, long, f"{long} f", used)]
    bank, tally = after(basic, episode(True, *notes), episode(False, turn("note", text=used)))
    assert (tally.added, tally.updated, tally.merged, tally.size, size(bank)) == (3, 1, 1, 3, 3)
    recalls = [turn("recall", text=f"{used}\n\nNoted 1, recalled 0.")] * 3
    bank, tally = after(bank, episode(True, *recalls, *[turn("note", text="new")] * 9))
    kept = {text.splitlines()[0] for name, text in bank.memory.items() if name.startswith("success")}
    assert (kept, tally.deleted) == ({used, "new"}, 1)


def test_a_change_of_harness_stays_if_one_rate_rises_and_neither_falls():
    assert improves((0.5, 0.5), (0.5, 0.6)) and improves((0.5, 0.5), (0.6, 0.5))
    assert not improves((0.5, 0.5), (0.5, 0.5)) and not improves((0.5, 0.5), (0.9, 0.4))


def test_an_observation_keeps_the_target_and_the_last_hypotheses_that_fit():
    goal = "case cons\nxs : List Nat\nih :\n  p xs\n⊢ p\n    (x :: xs)"
    assert observation(goal, ["equation"], "(induction xs) <;> simp", 30) == (
        "ih : p xs\n⊢ p (x :: xs)\nis equation after induction\nNext tactic:"
    )


@pytest.mark.parametrize("options", [{"preset": "huge"}, {"group": "1"}, {"rate": "0"}, {"rounds": "2"}])
def test_a_bad_setting_is_refused(options):
    with pytest.raises(AdapterError, match=next(iter(options))):
        load_policy_method("evoharness", options)


@pytest.mark.parametrize("weights", ["../elsewhere", "/lora/0123456789ab", "lora/0123456789ab/.."])
def test_an_adapter_cannot_name_weights_outside_its_folder(basic, weights):
    with pytest.raises(AdapterError, match="weights"):
        card_of(basic.edited({"coordination.toml": f'[policy]\nweights = "{weights}"'}))


def test_nothing_imports_torch_until_a_policy_is_run():
    modules = "swarm.cli, swarm.training.runs, swarm.policy.training, swarm.policy.worker"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)
