"""Episodes on the real Lean, with scripted choices."""

import json
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from adapters import edits
from adapters.history import History
from adapters.policy.card import Card, card_edit
from lemma_store import events
from swarm.api import Observer, prove
from swarm.cli.dataset import dataset
from swarm.find_adapter import find_adapter
from swarm.lab.client import open_lab
from swarm.lab.policy import LabPolicy
from swarm.policy.episode import Episode, Field
from swarm.settings import Settings
from swarm.training.options import SubjectOptions
from swarm.training.proving import open_proving, outcome
from tests.scripted_model import Failure, ScriptedModel

EXAMPLE = Path(__file__).parents[2] / "examples/Reverse.lean"


class Script:
    def __init__(self, *actions):
        self.actions = iter(actions)

    async def choose(self, question):
        return next(self.actions, None)


@asynccontextmanager
async def player(path):
    async with open_proving(SubjectOptions(1000), print) as proving:
        task, *_ = await proving.source(path).tasks()

        async def play(adapter, *actions, limit=12, chooser=None):
            async with (
                proving.bench(adapter, task, lambda event: None, searches=False) as bench,
                open_lab(bench.board.document, LabPolicy(), 0, print) as lab,
            ):
                episode = Episode(await Field.on(bench.board, lab, Card(actions=limit)), bench.roots)
                await episode.play(chooser or Script(*actions))
                return episode.turns, (await outcome(bench, bench.holes[0]))[0]

        yield play


def with_steps(adapter, steps):
    return edits.apply(adapter, [edits.Edit("", edits.skill("more", "More", "", steps))])


async def test_actions_run_tactics_and_the_agents_tools_within_a_budget(folder, basic):
    adapter = basic.edited({"memory/hint.md": "twos needs induction\n"})
    async with player("Twos.lean") as play:
        actions = ["note", "rfl", "commit", "track", "recall", "induction n", "note", "grind", "grind"]
        turns, proof = await play(adapter, *actions)
        assert "induction n" in proof and [turn.valid for turn in turns] == [False] + [True] * 8
        assert "rfl" not in turns[2].question.offers and turns[2].question.menu == turns[0].question.menu
        assert "rfl failed; doing: twos n = 2 * n + 2" in turns[4].question.prompt
        assert "twos needs induction" in turns[5].question.prompt
        assert turns[6].text.startswith("induction splits") and "after induction" in turns[6].question.prompt
        turns, proof = await play(adapter, *actions, limit=8)
        assert (len(turns), proof) == (8, "")

        combined = 'steps = [{name = "all", tactic = "induction {variable} <;> grind [{equations}]", '
        turns, proof = await play(with_steps(basic, combined + 'each = "induction", closes = true}]'), "induction n")
        assert "<;> grind" in proof

        only = 'steps = [{name = "cases", tactic = "cases {variable}", each = "cases", most = 1}, '
        only += '{name = "rfl", tactic = "rfl", closes = true}]'
        adapter = with_steps(basic.edited({"skills/basic/steps.toml": None}), only)
        turns, proof = await play(adapter, "cases n", "rfl", "rfl", "rfl", "rfl")
        assert (len(turns), proof) == (4, "") and turns[3].question.prompt == turns[0].question.prompt  # it went back


async def test_a_proposed_lemma_becomes_the_next_goal(toolchain):
    class Eager:
        async def choose(self, question):
            wanted = ["grind", "lemma"] * (" after induction" in question.prompt) or ["induction"]
            return next((offer for verb in wanted for offer in question.offers if offer.startswith(verb)), None)

    async with player(str(EXAMPLE)) as play:
        turns, proof = await play(find_adapter("default"), chooser=Eager(), limit=24)
    assert "lemma" in [turn.action for turn in turns] and "theorem" in proof, [turn.action for turn in turns]


@pytest.fixture
def served(folder, basic):
    card = Card(model="small", weights="lora/0123456789ab", actions=6)
    History(folder / "basic").put_in_place(edits.apply(basic, [card_edit("", card)]))

    def run(script, **settings):
        record = []
        with ScriptedModel(script) as server:
            given = {"adapter": "basic", "policy": "mine", "base_url": server.url, "symbolic": False, "timeout": 300}
            result = prove("Threes.lean", Settings(**given | settings), Observer(on_event=record.append))
        return result.files[0], server.requests, record

    return run


def test_a_served_policy_proves_and_its_run_exports_as_training_data(served, folder):
    own = " induction n <;> grind [threes]"
    file, requests, record = served([" rfl", " induction n", " grind", " grind", " no such (", own])
    assert [goal.status for goal in file.goals] == ["proved", "proved"]
    assert {event.by for event in record if isinstance(event, events.RouteAdded)} == {"policy"}
    first, second = requests[0].body, requests[1].body
    assert (requests[0].path, first["model"], first["temperature"]) == ("/v1/completions", "mine", 0)
    assert " rfl\n" in first["structured_outputs"]["choice"] and '" rfl\\n"' in first["grammar"]
    assert " rfl\n" not in second["structured_outputs"]["choice"]

    dataset(folder / "data")
    sft, pairs = ((folder / "data" / name).read_text("utf-8") for name in ("sft.jsonl", "preference.jsonl"))
    assert json.loads(sft.splitlines()[0]) == {"prompt": first["prompt"], "completion": " induction n\n"}
    assert json.loads(pairs) == {"prompt": first["prompt"], "chosen": " induction n\n", "rejected": " rfl\n"}


def test_a_policy_that_fails_loses_no_proof(served, folder):
    file, _, _ = served([" induction n", " grind", " grind", Failure(404)])
    assert [goal.status for goal in file.goals] == ["proved", "open"] and "mine" in file.errors[0]
    assert (folder / "Threes.lean").read_text(encoding="utf-8").count("sorry") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--adapter", "basic"], "they are not there"),
        (["--adapter", "basic", "--policy", "mine"], "--base-url"),
        (["--policy", "mine"], "has none"),
    ],
)
def test_a_policy_that_cannot_play_is_refused_before_the_search(served, swarm, options, message):
    done = swarm("prove", "Threes.lean", *options)
    assert done.returncode == 2 and message in done.stderr


def test_a_projects_own_settings_cannot_have_a_model_loaded(served, swarm, folder):
    (folder / "swarm.toml").write_text('adapter = "basic"', encoding="utf-8")
    assert swarm("prove", "Threes.lean", "--timeout", "300").returncode == 0
