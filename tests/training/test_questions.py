"""The whole trainer on a domain with no Lean. The model's replies are scripted, so these test mechanics only."""

import json
import re

import pytest

from adapters.adapter import Adapter
from tests.scripted_model import ScriptedModel, call

RULE = "Give the bare figure."
TOWNS = [f"Town{number}" for number in range(24)]


@pytest.fixture(autouse=True)
def questions(tmp_path, monkeypatch):
    """In OfficeQA's layout."""
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    (folder := tmp_path / "treasury_bulletins_parsed/transformed").mkdir(parents=True)
    rows = ["uid,question,answer,source_docs,source_files,difficulty"]
    for number, town in enumerate(TOWNS):
        with (folder / f"bulletin_{number % 4}.txt").open("a") as bulletin:
            bulletin.write(f"{town} spent {100 + number} on roads.\n\n")
        rows.append(f"U{number},What did {town} spend?,{100 + number},,bulletin_{number % 4}.txt,easy")
    (tmp_path / "questions.csv").write_text("\n".join(rows))
    (tmp_path / "one.csv").write_text("\n".join(rows[:2]))


def model(request):
    if "You improve an adapter" in request.text:
        if "could not be read" not in request.text:
            return "Let me think."
        edit = {
            "title": "be brief",
            "why": "hedging",
            "changes": [{"op": "append", "path": "ADAPTER.md", "text": RULE}],
        }
        return f"```json\n{json.dumps({'edits': [edit] * (RULE not in request.text)})}\n```"
    town = re.search(r"Question: What did (\w+)", request.text)[1]
    if figure := re.search(rf"{town} spent (\d+)", request.last):
        return f"<FINAL_ANSWER>{figure[1]}{'' if RULE in request.text else ' or 7'}</FINAL_ANSWER>"
    return call("search", words=town)


def test_a_model_teaches_an_adapter_for_questions_and_never_sees_a_held_out_one(swarm, tmp_path):
    with ScriptedModel(model) as server:
        options = ["--model", "mock", "--base-url", server.url, "--set", "repeats=1", "--set", "rounds=1", "--json"]
        done = swarm("train", "questions.csv", "--out", "learned", *options)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert RULE in Adapter.load(tmp_path / "learned").instructions
    assert (report["test"]["before"], report["test"]["after"]) == (0, 1)
    assert report["spent"]["tokens"] == 110 * len(server.requests)
    taught = "".join(request.text for request in server.requests if "You improve" in request.text)
    trained_on = {f"bulletin_{int(number) % 4}.txt" for number in re.findall(r"Town(\d+)", taught)}
    assert trained_on == set(report["splits"]["train"]["families"])
    assert server.url not in (tmp_path / "learned/CARD.md").read_text()


def test_codex_can_be_the_actor(swarm):
    with ScriptedModel(
        lambda request: model(request) if "Town0 spent" not in request.last else "<answer>100</answer>"
    ) as server:
        options = ["--codex", "--model", "mock", "--base-url", server.url, "--scoring", "exact", "--json"]
        done = swarm("adapter", "eval", "one.csv", *options)
    assert json.loads(done.stdout or "{}").get("score") == 1, done.stderr


def test_an_actor_that_never_answers_is_stopped(swarm):
    with ScriptedModel(lambda request: call("read", document="absent")) as server:
        done = swarm("adapter", "eval", "documents", "one.csv", "--model", "mock", "--base-url", server.url)
    assert "0% of 1 tasks" in done.stdout and len(server.requests) <= 32


def test_questions_without_a_model_are_refused(swarm):
    done = swarm("train", "questions.csv", "--out", "learned")
    assert (done.returncode, done.stderr) == (
        2,
        "swarm: questions about documents need a model, as actor and as teacher: give --model\n",
    )
