"""`swarm train` with real gradient steps and the real Lean. It runs in this process, as PyTorch is slow to load."""

import json

import msgspec
import pytest

from adapters.adapter import Adapter
from adapters.budget import Budget
from adapters.edits import Edit, skill
from adapters.errors import AdapterError
from adapters.history import History
from adapters.ledger import Ledger
from adapters.policy.card import card_of
from adapters.policy.school import School
from lean_project.errors import BadInput
from lemma_store import events
from swarm.api import Observer, prove
from swarm.cli import app
from swarm.settings import Settings

SMALL = {"preset": "small", "rank": 4, "layers": 2, "group": 4, "actions": 6, "sft_epochs": 10, "sft_rate": 0.02}


@pytest.fixture
def train(folder, tiny_model, capsys):
    def run(method, out, adapter="basic", gate="none", **settings):
        command = ["train", "Twos.lean", "--validation", "Threes.lean", "--adapter", adapter, "--method", method]
        command += [f"--set={key}={value}" for key, value in {**SMALL, "model": tiny_model, **settings}.items()]
        app([*command, "--gate", gate, "--workers", "1", "--out", out, "--json"], standalone_mode=False)
        return json.loads(capsys.readouterr().out), json.loads((folder / out / "lora/training.json").read_bytes())

    return run


def test_evoharness_learns_from_lean_resumes_and_then_proves(train, folder, monkeypatch):
    steps, learn = [], School.learn

    async def dying(school, step):
        steps.append(step)
        if len(steps) == 3:
            raise OSError("killed in the second update")
        return await learn(school, step)

    monkeypatch.setattr(School, "learn", dying)
    with pytest.raises((OSError, ExceptionGroup)):
        train("evoharness", "mine", updates=3, horizon=10)
    report, log = train("evoharness", "mine", updates=3, horizon=10)
    assert len(steps) == 5 and steps[3] == steps[2]  # nothing finished was done again
    versions = [log["supervised"], *(update["weights"] for update in log["updates"])]
    assert len(set(versions)) == 4 and card_of(Adapter.load("mine")).weights == versions[-1]
    assert {path.parent for path in folder.glob("mine/lora/*/adapter_config.json")} == {
        folder / "mine" / name for name in (versions[0], versions[-1])
    }
    assert report["validation"]["tasks"] == 2
    assert all(len(update["harness_calls"]) == 3 * 4 for update in log["updates"])

    entries = Ledger(folder / "mine/.training/ledger-1.jsonl", Budget()).entries.values()
    played = [entry.rollout for entry in entries if entry.rollout and entry.rollout.trace.turns]
    assert {rollout.score for rollout in played if "twos_odd" in rollout.task.id} == {0}
    assert {rollout.score for rollout in played if "twos_eq" in rollout.task.id} >= {1}
    assert all(("induction" in rollout.trace.output) == (rollout.score == 1) for rollout in played)

    record = []
    settings = Settings(adapter="mine", symbolic=False, write=False, timeout=300)
    assert prove("Threes.lean", settings, Observer(on_event=record.append)).exit_status == 0
    assert {event.by for event in record if isinstance(event, events.RouteAdded)} == {"policy"}

    with pytest.raises(AdapterError, match="`rank` cannot be set again"):
        train("evoharness", "more", "mine", rank=8)
    _, further = train("evoharness", "more", "mine", updates=1)
    assert not further["supervised"] and (folder / "more" / versions[-1]).is_dir()


def test_harnessadapt_keeps_a_distilled_skill_only_if_the_policy_does_better_with_it(train, folder):
    train("harnessadapt", "mine", rounds=1, updates=1, actions=4, group=16, evidence="strong")
    kept = [note.evidence for note in History(folder / "mine").notes if note.status == "kept"]
    assert any(evidence.startswith("pass rate") for evidence in kept)
    assert any("<;>" in each.steps_text for each in Adapter.load("mine").skills)


def test_the_policy_can_be_its_own_teacher(train, folder, monkeypatch):
    briefs, write = [], School.write
    useless = Edit("nothing", skill("idle", "Never applies", "", 'steps = [{name = "a", tactic = "a", when = ["x"]}]'))

    async def scripted(school, weights, tokens, system, prompt, meter):
        briefs.append(prompt)
        if len(briefs) == 1:  # the real reply is noise, and is asked for again
            return await write(school, weights, tokens, "", prompt[:200], meter)
        return msgspec.json.encode({"edits": [useless]}).decode()

    monkeypatch.setattr(School, "write", scripted)
    train("harnessadapt", "mine", rounds=1, updates=0, teacher="policy", reply_tokens=4)
    assert "% 2 = 1" in briefs[0] and "could not be read" in briefs[1]
    assert [note.status for note in History(folder / "mine").notes].count("dropped") == 1
    assert [each.name for each in Adapter.load("mine").skills] == ["basic"]


def test_the_default_adapters_search_can_be_imitated(train):
    report, log = train("evoharness", "mine", "default", updates=0, sft_epochs=1)
    assert log["demonstrations"] == 2 and report["decision"]["accepted"]


def test_what_cannot_be_trained_is_refused_before_a_model_is_loaded(train):
    with pytest.raises(BadInput, match="has none"):
        train("evoharness", "mine", "bare")
