"""The real command, Lean, SDKs and Codex binary. Only the models' replies are scripted."""

import json
import os
import sys
import threading
from collections import Counter

import anyio
import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from lemma_store import events
from lemma_store.journal import Journal
from tests.agents.problem import (
    APPEND,
    BY_APPEND,
    BY_MIRROR,
    BY_TWICE,
    MAIN,
    MIRROR,
    PROBLEM,
    SKETCH,
    STATEMENT,
    TWICE,
    WHOLE,
    number,
)
from tests.scripted_model import Failure, ScriptedModel, call, plays

KEY = "sk-test-0123456789"


@pytest.fixture(autouse=True)
def problem(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    (path := tmp_path / "Problem.lean").write_text(PROBLEM)
    return path


@pytest.fixture
def prove(swarm):
    def run(server, *options, command="prove"):
        return swarm(command, "Problem.lean", "--model", "mock", "--base-url", server.url, "--timeout", 200, *options)

    return run


def journal(home, *kinds):
    with Journal.open(home / "runs") as opened:
        return opened.read_only(*kinds)


def assert_solved(problem, plain_lean):
    assert "sorry" not in problem.read_text()
    assert plain_lean(problem.name, cwd=problem.parent).returncode == 0


@pytest.mark.parametrize("kind", ["--codex", "--api=chat"])
def test_five_agents_decompose_claim_talk_refute_pull_and_assemble(kind, prove, problem, private_home, plain_lean):
    all_here, appended, refuted, others_done = (
        threading.Barrier(5),
        threading.Event(),
        threading.Event(),
        threading.Barrier(4),
    )
    false = "theorem mirror_same (xs : List Nat) : mirror xs = xs := sorry"
    swap = "theorem swap_sum (a b : Nat) : 2 * (a + b) = 2 * (b + a) := sorry"
    first_try = f"{STATEMENT} := by\n  have := total_mirror xs\n  rw [total_twice, mirror_same, total_append, swap_sum]"

    def wait(event):
        assert event.wait(150) is not False

    def planner():
        yield call(
            "check", code="\n".join([APPEND + "sorry", MIRROR + "sorry", TWICE + "sorry", false, swap, first_try])
        )
        wait(all_here)
        assert "is proved" in (yield call("check", code=BY_APPEND))
        appended.set()
        wait(others_done)

    def of_mirror():
        wait(all_here)
        wait(appended)
        assert "total_append (xs ys" in (yield call("say", text="mirror is mine")), (
            "a proved lemma is in the next reply"
        )
        assert BY_APPEND in (yield call("pull", name="total_append"))
        wait(refuted)
        assert "is proved" in (yield call("check", code=BY_MIRROR))
        wait(others_done)

    def of_twice():
        wait(all_here)
        assert "is proved" in (yield call("check", code=BY_TWICE))
        wait(others_done)

    def of_false():
        wait(all_here)
        reply = yield call("refute", proof="intro h; exact absurd (h [0, 1]) (by decide)", counterexample="xs = [0, 1]")
        assert "FALSE" in reply
        assert "A sketch that needed something false" in reply
        refuted.set()
        wait(others_done)
        assert "mirror is mine" in (yield call("plan", action="claim", goal=number("total_all", reply)))
        lean = [child for child in psutil.Process().children(recursive=True) if child.name().startswith("swarm-")]
        assert lean
        assert not any(KEY in child.environ().values() for child in lean)
        yield call("check", code=MAIN)

    def of_swap():
        wait(all_here)
        yield from ()

    script = plays(agent_1=planner(), agent_2=of_mirror(), agent_3=of_twice(), agent_4=of_false(), agent_5=of_swap())
    with ScriptedModel(script) as server:
        done = prove(server, kind, "--agents", 5, "--no-symbolic", "--json")
    assert done.returncode == 0, done.stderr
    assert_solved(problem, plain_lean)
    assert "mirror_same" not in problem.read_text()
    assert len(journal(private_home, events.AgentStarted)) == len(journal(private_home, events.AgentStopped)) == 5
    assert not any(KEY.encode() in path.read_bytes() for path in private_home.rglob("*") if path.is_file())


def test_one_agent_is_enough_for_one_goal_and_gets_the_hints(prove, problem, private_home):
    with ScriptedModel([call("check", code="rfl"), f"Here:\n```lean\n{WHOLE}\n```"]) as server:
        done = prove(server, "--no-symbolic", "--agents", 8, "--hint", "try zebras", "--api", "responses")
    assert done.returncode == 0, done.stderr
    assert "2,000,000 tokens" in done.stderr, "the default cap is stated"
    assert len(server.requests) == 2
    assert "try zebras" in server.requests[0].text
    assert "think of each function alone" in server.requests[0].text
    assert [event.name for event in journal(private_home, events.AgentStarted)] == ["agent-1"]


def test_a_planner_directs_provers_that_call_no_tools(prove, problem, private_home, plain_lean):
    proofs = {"total_append": APPEND + BY_APPEND, "total_mirror": MIRROR + BY_MIRROR, "total_twice": TWICE + BY_TWICE}
    planner = iter([call("check", code=SKETCH), call("check", code=proofs.pop("total_append"))])

    def script(request):
        if request.body["model"] == "strong":
            return next(planner, "Resting.")
        assert "tools" not in request.body
        name = request.history[0]["content"].rsplit("theorem total_", 1)[1].split()[0]
        if len(request.history) == 1:
            return f"```lean4\n{proofs[f'total_{name}'].split(':= by')[0]}:= by\n  omega\n```"
        assert "omega could not prove" in request.last
        return f"A draft:\n```lean4\nsorry\n```\nThe proof:\n```lean4\n{proofs[f'total_{name}']}\n```"

    with ScriptedModel(script) as server:
        done = prove(server, "--no-symbolic", "--no-tools", "--role", "planner=strong", "--agents", 3)
    assert done.returncode == 0, done.stderr
    assert_solved(problem, plain_lean)


def test_no_token_is_spent_on_what_search_proves(prove, problem):
    problem.write_text("theorem easy (a b : Nat) : a + b = b + a := by\n  sorry\n")
    with ScriptedModel([]) as server:
        assert prove(server).returncode == 0
    assert server.requests == []


def test_the_cap_holds_with_several_agents(prove, private_home):
    replies = iter([call("check", code=SKETCH)])
    with ScriptedModel(lambda request: next(replies, call("goals")), usage=(3000, 2000)) as server:
        done = prove(server, "--no-symbolic", "--price", "1,10", "--max-cost", "0.5", "--json")
    assert done.returncode == 1
    assert "budget of $0.5 is spent" in done.stderr
    spent = journal(private_home, events.Spent)
    assert 0.4 < json.loads(done.stdout)["dollars"] == pytest.approx(sum(event.usd for event in spent))
    assert sum(event.usd for event in spent) <= 0.5
    assert len(Counter(event.by for event in spent)) == 3


def test_a_wrong_key_ends_the_run_with_its_cause_and_keeps_what_was_proved(prove, problem):
    problem.write_text("theorem easy : 1 = 1 := by\n  sorry\n\n" + PROBLEM)
    with ScriptedModel([call("check", code="rfl"), Failure(401, f"bad key {KEY}")]) as server:
        done = prove(server, "--no-symbolic", "--agents", 1)
    assert done.returncode == 2
    assert "refused the key in OPENAI_API_KEY" in done.stderr
    assert KEY not in done.stderr + done.stdout
    assert problem.read_text().count("sorry") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--max-cost", 1], "--price"),
        (["--role", "cook=x"], "no role called cook"),
        (["--price", "cheap"], "INPUT,OUTPUT"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_sent(prove, options, cause):
    with ScriptedModel([]) as server:
        done = prove(server, *options)
    assert (done.returncode, server.requests) == (2, [])
    assert cause in done.stderr


def test_the_arms_of_a_comparison_have_equal_budgets_and_separate_libraries(prove, problem):
    """The script proves a lemma only for an agent that was handed it, so only the swarm can finish."""
    proofs = {"total_append": BY_APPEND, "total_mirror": BY_MIRROR, "total_twice": BY_TWICE}

    def script(request):
        if len(request.history) == 2:
            held = request.last.split("You hold #")[1].split()[1].rstrip(".")
            return call("check", code=proofs.get(held, SKETCH))
        return call("check", code=BY_TWICE) if len(request.history) == 4 and "agent-1," in request.text else "Hm."

    with ScriptedModel(script, usage=(3000, 100)) as server:
        done = prove(
            server, "--compare", "--no-symbolic", "--agents", 3, "--max-tokens", 240_000, "--json", command="bench"
        )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert [(arm["name"], arm["scores"]) for arm in result["arms"]] == [
        ("one agent", [0]),
        ("best of 3", [0]),
        ("swarm of 3", [1]),
    ]
    assert all(arm["tokens"] <= 80_000 for arm in result["arms"])
    assert all(arm["tokens"] > 60_000 for arm in result["arms"][:2])
    assert [(d["mean"], d["p"]) for d in result["differences"]] == [(1, 1), (1, 1), (0, 1)]
    assert problem.read_text() == PROBLEM


async def use(client, tool, /, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def test_an_outside_agent_proves_over_stdio(problem, plain_lean):
    arguments = ["-m", "swarm", "mcp", str(problem), "--no-symbolic"]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        assert len((await client.list_tools()).tools) == 13
        assert "def mirror" in await use(client, "goals")
        assert "is written to" in await use(client, "check", code=WHOLE)
    assert_solved(problem, plain_lean)


async def test_outside_agents_share_a_folder_over_http_and_need_the_token(problem, plain_lean):
    other = problem.with_name("Other.lean")
    other.write_text("theorem one : 1 = 1 := sorry\n\ntheorem two : 2 = 2 := sorry\n")
    command = [sys.executable, "-m", "swarm", "mcp", problem.parent, "--http", "--no-symbolic"]
    async with await anyio.open_process(command, stderr=None) as process:
        try:
            url, header = (line.split(": ")[1] for line in (await process.stdout.receive()).decode().splitlines())
            async with (
                httpx2.AsyncClient(headers={"Authorization": header}, timeout=200, trust_env=False) as http,
                Client(streamable_http_client(url.replace("NAME", "ann"), http_client=http)) as ann,
                Client(streamable_http_client(url.replace("NAME", "bob"), http_client=http)) as bob,
            ):
                assert (await http.post(url, headers={"Authorization": "Bearer wrong"})).status_code == 401
                await use(bob, "check", code="theorem one : 1 = 1 := rfl")
                await use(ann, "say", text="take two", to="bob")
                assert "ann to you: take two" in await use(bob, "check", code="rfl")
                problem.write_text(PROBLEM + "-- the user's edit\n")
                assert "left alone" in await use(ann, "check", code=WHOLE)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert_solved(other, plain_lean)
    assert problem.read_text().endswith("the user's edit\n")
    assert "total_append" in problem.with_name("Problem.lean.swarm.patch").read_text()


COMPILED = "theorem compiled : 2 + 2 = 4 := by native_decide\ntheorem goal : 2 + 2 = 4 := by\n  sorry\n"
REFUSED = "`goal` rests on the axiom"


def test_an_agent_may_replace_a_proof_that_the_verdict_refuses(prove, problem):
    problem.write_text(COMPILED)
    with ScriptedModel([call("check", code="exact compiled"), call("check", code="rfl")]) as server:
        done = prove(server, "--no-symbolic", "--agents", 1)
    assert done.returncode == 0, done.stderr
    assert REFUSED in server.requests[1].last
    assert problem.read_text() == COMPILED.replace("sorry", "rfl")
