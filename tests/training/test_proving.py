"""Training on the real Lean, with a few tiny problems."""

import json
import signal
import subprocess
import sys
import time

import pexpect
import pytest

from adapters.adapter import Adapter
from adapters.edits import skill
from adapters.errors import AdapterError
from lemma_store import events
from lemma_store.journal import Journal
from swarm.find_adapter import find_adapter
from swarm.training.invention import VOCABULARY
from swarm.training.options import SubjectOptions
from swarm.training.proving import Proving
from swarm.training.tables import check_adapter
from swarm.workers.steps import steps_of
from tests.scripted_model import ScriptedModel

FAMILY = """def {f} : Nat → Nat
  | 0 => {k}
  | n + 1 => {f} n + {k}
theorem {f}_eq (n : Nat) : {f} n = {k} * n + {k} := by sorry
theorem le_{f} (n : Nat) : n ≤ {f} n := by sorry
"""
SMALL = ["--adapter", "bare", "--heartbeats", "1500", "--gate", "positive", "--json"]
TRAIN = ["train", "Twos.lean", "--validation", "Threes.lean", *SMALL]


@pytest.fixture(autouse=True)
def problems(tmp_path, toolchain):
    for name, step in (("Twos", 2), ("Threes", 3)):
        (tmp_path / f"{name}.lean").write_text(FAMILY.format(f=name.lower(), k=step), encoding="utf-8")


def report_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_miner_learns_an_unlisted_skill_and_a_killed_run_ends_the_same(swarm, tmp_path, private_home):
    command = [*TRAIN, "--method", "continual", "--set", "block=2"]
    first = report_of(swarm(*command, "--out", "first"))
    assert (first["validation"]["before"], first["validation"]["after"]) == (0, 1)
    assert "sorry" in (tmp_path / "Twos.lean").read_text(encoding="utf-8")
    with Journal.open(private_home / "runs", first["run"]) as journal:
        assert journal.read_only(events.VersionJudged)[-1].accepted

    ledger = tmp_path / "again/.training/ledger-1.jsonl"
    with subprocess.Popen([sys.executable, "-m", "swarm", *command, "--out", "again"], cwd=tmp_path) as killed:
        while killed.poll() is None and not (ledger.exists() and b'"rollout"' in ledger.read_bytes()):
            time.sleep(0.02)
        killed.send_signal(signal.SIGKILL)
    refused = swarm(*command, "--out", "again", "--heartbeats", "9")
    assert refused.returncode == 2 and "other settings (heartbeats)" in refused.stderr
    assert report_of(swarm(*command, "--out", "again"))["digest"] == first["digest"]

    further = ["--adapter", "first", "--out", "first", "--gate", "none"]
    report_of(swarm(*command, *further))
    learned = {entry.step.tactic for entry in steps_of(Adapter.load(tmp_path / "first"))}
    assert any("<;>" in tactic for tactic in learned - {step.tactic for step in VOCABULARY.steps})
    proved = report_of(swarm("prove", "Threes.lean", "--adapter", "first", "--json"))
    hints = Proving(None, SubjectOptions(1, runs=(proved["run"],)), print).miner.hints
    assert any(step.tactic.startswith("induction n") for step in hints)


def test_a_model_teaches_steps_and_cannot_win_with_sorry_or_a_broken_step(swarm, tmp_path, monkeypatch):
    def edit(name, steps):
        changes = [{"op": c.op, "path": c.path, "text": c.text} for c in skill(name, "d", "", f"steps = [{steps}]")]
        return {"title": name, "changes": changes}

    edits = [
        edit("cheat", '{name = "a", tactic = "sorry"}, {name = "b", tactic = "exact sorryAx _ false"}'),
        edit("broken", '{name = "a", tactics = "omega"}'),
        edit("sound", '{name = "a", tactic = "induction {variable} <;> grind [{equations}]", each = "induction"}'),
    ]
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    with ScriptedModel([json.dumps({"edits": edits})]) as server:
        options = ["--method", "cortex", "--set", "rounds=1", "--model", "mock", "--base-url", server.url]
        report = report_of(swarm(*TRAIN, *options, "--out", "taught"))
    assert [found.name for found in Adapter.load(tmp_path / "taught").skills] == ["sound"]
    assert report["spent"]["tokens"] == 110
    assert "twos n" in server.requests[0].text and "threes" not in server.requests[0].text
    assert "unknown field `tactics`" in swarm("adapter", "log", "taught").stdout


def test_eval_compares_two_adapters_and_counts_no_proof_that_rests_on_a_sorry(swarm, tmp_path):
    text = "opaque p : Prop\ntheorem a : p := by sorry\ntheorem b : p ∨ False := by sorry\nexample : 1 < 2 := sorry\n"
    (tmp_path / "Leaning.lean").write_text(text, encoding="utf-8")
    options = ["--against", "bare", "--heartbeats", "1000", "--json"]
    result = report_of(swarm("adapter", "eval", "default", "Leaning.lean", *options))
    assert [task["score"] for task in result["tasks"]] == [0, 0, 1] and result["gain"]["before"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Absent.lean"], "Absent.lean: no such file"),
        (["Twos.lean"], "at least 3 different tasks"),
        (["Twos.lean", "--method", "gpea"], "no method `gpea`"),
        (["Twos.lean", "--set", "rounds"], "KEY=VALUE"),
        (["Twos.lean", "--validation", "Twos.lean"], "every training task is also held out"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(swarm, tmp_path, arguments, cause):
    done = swarm("train", *arguments, "--out", "out")
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("table", ["instantiator", "modeller", "search"])
def test_a_misspelt_setting_makes_a_candidate_invalid_before_any_search(table):
    with pytest.raises(AdapterError, match="efort"):
        check_adapter(find_adapter("bare").edited({"coordination.toml": f"[{table}]\nefort = 1"}))


def test_agents_on_a_goal_are_charged_and_stopped_at_the_budget(swarm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    with ScriptedModel(lambda request: "Let me think.", usage=(20_000, 10)) as server:
        options = ["--agents", "1", "--model", "mock", "--base-url", server.url, "--max-tokens", "50000"]
        done = swarm("adapter", "eval", "bare", "Twos.lean:4", "--heartbeats", "100", *options)
    assert done.returncode == 2 and "cannot pay for another call" in done.stderr
    assert 1 <= len(server.requests) <= 2  # a third would have passed the limit


def test_a_terminal_shows_a_live_bar_of_the_budget(tmp_path, private_home, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    options = ["--adapter", "bare", "--heartbeats", "100", "--max-rollouts", "4", "--out", "out"]
    command = ["-m", "swarm", "train", "Twos.lean", "--validation", "Threes.lean", *options]
    with pexpect.spawn(sys.executable, command, cwd=tmp_path, encoding="utf-8", timeout=120) as terminal:
        terminal.expect(r"50%[^\r\n]* 2 rollouts")
        terminal.expect("Use it with --adapter out")
