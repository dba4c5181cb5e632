"""The model loop and Codex, on work that needs no Lean."""

import json
from dataclasses import dataclass, field
from typing import Annotated

import anyio
import psutil
import pytest

from swarm.agents.codex import Workspace, run_codex
from swarm.agents.gateway import open_gateway
from swarm.agents.loop import run_loop
from swarm.agents.prompts import PROMPTS
from swarm.models.budget import Budget
from swarm.models.client import Caller, Model
from swarm.models.errors import BudgetSpent, ContextFull, ModelRefused
from swarm.models.spec import CODEX_MODEL, model_spec
from swarm.tools.toolbox import Tool, Toolbox, about
from tests.scripted_model import CUT, Call, Failure, ScriptedModel, call, plays

KEY = "sk-test-0123456789"


async def add(work, amount: Annotated[int, about("How much.", ge=0)], times: int | None = None) -> str:
    """Add to the total."""
    work.total += amount * (times or 1)
    await work.on_add()
    return f"total {work.total}"


@dataclass
class Sums:
    total: int = 0
    instructions: str = "You are agent-1, and you add."
    caller: Caller = field(default_factory=Caller)
    news: anyio.Semaphore = field(default_factory=lambda: anyio.Semaphore(0))

    @property
    def tools(self):
        return Toolbox([Tool(add)], self)

    async def on_add(self):
        pass

    async def briefing(self):
        return f"Reach 5 from {self.total}."

    async def after_answer(self, text):
        return None if self.total >= 5 else "Not yet."

    async def interruption(self):
        await self.news.acquire()
        return "Change of plan."


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


async def loop(server, work, **settings):
    await run_loop(Model(model_spec("mock", server.url, **settings), Budget()), work)


async def codex(server, work, budget=None, name="mock"):
    async with open_gateway(work.tools.schemas) as gateway:
        model = Model(model_spec(name, server.url, api="responses"), budget or Budget())
        await run_codex(model, work, gateway, Workspace({"Given.txt": "given text"}))


def codex_processes():
    return [child for child in psutil.Process().children() if child.name() == "codex"]


@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_the_loop_reports_bad_calls_does_not_give_up_and_only_appends(api):
    def agent():
        assert "amount, times" in (yield Call("add", '{"amount": '))
        assert "The tools are: add" in (yield call("subtract"))
        assert ">= 0" in (yield call("add", amount=-1))
        assert (yield "I give up.") == "Not yet."
        assert (yield [call("add", amount="2", times=None), call("add", amount=3)]) == "total 2\ntotal 5"
        yield "Done."

    with ScriptedModel(plays(agent_1=agent())) as server:
        await loop(server, Sums(), api=api)
    assert len(server.requests) == 6
    for earlier, later in zip(server.requests, server.requests[1:], strict=False):
        assert later.history[: len(earlier.history)] == earlier.history


async def test_a_full_context_is_replaced_by_a_summary_and_a_fresh_briefing():
    script = [*[call("add", amount=1)] * 3, "ones work", call("add", amount=2), "Done."]
    with ScriptedModel(script, usage=(900, 10)) as server:
        await loop(server, Sums(), context=1024)
    assert PROMPTS.summarise in server.requests[3].last
    assert len(server.requests[4].history) == 2
    assert "Reach 5 from 3." in server.requests[4].last
    assert "ones work" in server.requests[4].last


async def test_a_context_smaller_than_stated_starts_the_conversation_again():
    script = [call("add", amount=4), Failure(400, "maximum context length is 4096"), call("add", amount=1), "Done."]
    with ScriptedModel(script) as server:
        await loop(server, Sums())
    assert "Reach 5 from 4." in server.requests[2].last


async def test_a_server_that_counts_the_reply_against_a_small_window_is_asked_for_less():
    replies = iter([call("add", amount=5), "Done."])
    too_long = Failure(400, "This model's maximum context length is 8192 tokens")
    with ScriptedModel(lambda request: too_long if request.body["max_tokens"] > 8000 else next(replies)) as server:
        await loop(server, work := Sums())
    assert work.total == 5
    with ScriptedModel(lambda request: too_long) as server, pytest.raises(ContextFull):
        await loop(server, Sums())


async def test_codex_sees_the_tools_is_confined_and_is_steered(tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("private text")
    work = Sums()

    async def on_add():
        if work.total == 1:
            work.news.release()
            await anyio.sleep(0.5)

    def agent():
        shown = yield call("exec_command", cmd=f"cat Given.txt {outside}; env", login=False)
        assert "given text" in shown
        assert not any(secret in shown for secret in ("private text", KEY, "SWARM_TOKEN"))
        yield CUT
        yield Failure(429)
        assert "Change of plan." in (yield call("add", amount=1))
        assert "Not yet." in (yield "I give up.")
        assert "total 5" in (yield call("add", amount=4))
        yield "Done."

    work.on_add = on_add
    with ScriptedModel(plays(agent_1=agent())) as server:
        await codex(server, work, name="gpt-5.5")
    assert work.total == 5
    assert "Add to the total." in json.dumps(server.requests[0].body["tools"])
    assert {request.authorization for request in server.requests} == {f"Bearer {KEY}"}
    assert not codex_processes()


async def test_codex_is_restarted_when_it_dies():
    def agent():
        yield call("add", amount=2)
        [process] = codex_processes()
        assert KEY not in process.environ().values()
        process.kill()
        assert "Reach 5 from 2." in (yield "lost")
        yield call("add", amount=3)
        yield "Done."

    with ScriptedModel(plays(agent_1=agent())) as server:
        await codex(server, work := Sums(), name=CODEX_MODEL)
    assert work.total == 5
    assert "Add to the total." in json.dumps(server.requests[0].history[0])


async def test_codex_stops_at_a_wrong_key_and_at_the_cap():
    with ScriptedModel([Failure(401)]) as server, pytest.RaisesGroup(ModelRefused):
        await codex(server, Sums())
    budget = Budget(max_tokens=100_000)
    endless = ScriptedModel(lambda request: call("add", amount=0), usage=(30_000, 100))
    with endless as server, pytest.RaisesGroup(BudgetSpent):
        await codex(server, Sums(), budget)
    assert (len(server.requests), budget.tokens) == (3, 90_300)
