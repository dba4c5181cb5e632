import socket

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lean_project.errors import BadInput
from swarm.models import client
from swarm.models.budget import DEFAULT_DOLLARS, DEFAULT_TOKENS, Budget
from swarm.models.chat import Chat
from swarm.models.client import Caller, Model
from swarm.models.errors import BudgetSpent, ContextFull, ModelRefused, ModelUnavailable
from swarm.models.prices import Usage, cost
from swarm.models.spec import OPENAI, ModelSpec, Price, model_spec
from tests.scripted_model import CUT, STALL, Call, Failure, ScriptedModel, call

KEY = "sk-test-0123456789"
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


@pytest.fixture(autouse=True)
def key_and_short_pauses(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.001)


def model(server, budget=None, **settings):
    return Model(model_spec("mock", server.url, **settings), budget or Budget())


@both_apis
async def test_a_completion_is_returned_and_charged(api):
    with ScriptedModel(["ℕ is fine"]) as server:
        async with model(server, api=api, price=Price(1, 10)) as mock:
            assert await mock.complete("question", system="rules") == "ℕ is fine"
    assert "rules" in server.requests[0].text
    assert server.requests[0].authorization == f"Bearer {KEY}"
    assert (mock.budget.tokens, mock.budget.dollars) == (110, pytest.approx(200e-6))


@both_apis
async def test_limits_outages_cut_streams_and_stalls_are_retried(api):
    causes = []
    with ScriptedModel([Failure(429), Failure(503), CUT, STALL, "at last"]) as server:
        async with model(server, api=api, stall_seconds=1) as mock:
            assert await mock.complete("?", caller=Caller(on_retry=causes.append)) == "at last"
    assert [cause[:8] for cause in causes[:4]] == ["HTTP 429", "HTTP 503", "the stre", "it stall"]
    assert mock.budget.tokens > 110 + 2 * 50, "the cut call and the stalled one are charged too"


@pytest.mark.parametrize(
    ("failure", "kind", "words"),
    [
        (Failure(401, f"Incorrect key {KEY}"), ModelRefused, "OPENAI_API_KEY"),
        (Failure(404, "no such model"), ModelRefused, "no such model"),
        (Failure(429, "out of credit", "insufficient_quota"), ModelRefused, "out of credit"),
        (Failure(400, "mock does not support tools"), ModelRefused, "--no-tools"),
        (Failure(400, "the request exceeds the available context size"), ContextFull, "does not fit"),
    ],
)
async def test_what_retrying_cannot_mend_fails_at_once_without_showing_the_key(failure, kind, words):
    with ScriptedModel([failure]) as server, pytest.raises(kind, match=words) as raised:
        await model(server).complete("?")
    assert len(server.requests) == 1
    assert KEY not in str(raised.value)


async def test_a_service_that_keeps_failing_is_reported_and_costs_nothing():
    with ScriptedModel(lambda request: Failure(500)) as server, pytest.raises(ModelUnavailable, match="3 times"):
        await (mock := model(server, retries=2)).complete("?")
    assert mock.budget.tokens == 0


async def test_a_server_that_is_not_there_fails_at_once():
    with socket.socket() as unheard, pytest.raises(ModelUnavailable, match="cannot be reached"):
        unheard.bind(("127.0.0.1", 0))
        await Model(model_spec("mock", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"), Budget()).complete("?")


@both_apis
async def test_a_malformed_call_is_reported_but_not_repeated_to_the_server(api):
    with ScriptedModel([[call("goals"), Call("check", '{"code": "by')]]) as server:
        mock = model(server, api=api)
        reply = await mock.send(mock.wire.request("", [{"role": "user", "content": "?"}], []), Caller())
    assert [(made.name, made.arguments) for made in reply.calls] == [("goals", "{}"), ("check", '{"code": "by')]
    assert "code" not in str(mock.wire.repeated(reply))


def test_calls_that_share_an_index_stay_apart():
    pieces = [{"index": 0, "id": name, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    reply = Chat().read([{"choices": [{"delta": {"tool_calls": pieces}, "finish_reason": "tool_calls"}]}])
    assert [made.name for made in reply.calls] == ["a", "b"]


@given(st.integers(0, 20_000), st.lists(st.tuples(st.integers(1, 3000), st.integers(1, 3000)), max_size=20))
def test_calls_in_flight_never_take_the_run_past_its_cap(cap, calls):
    spec = ModelSpec("mock", price=Price(1, 3))

    async def spend(budget, wanted):
        try:
            async with budget.reserve(spec, wanted) as granted:
                await anyio.lowlevel.checkpoint()
                budget.charge(granted.tokens, cost(spec, granted))
        except BudgetSpent:
            assert budget.tokens + wanted.tokens > cap or budget.dollars + cost(spec, wanted) > budget.max_cost

    async def run():
        budget = Budget(cap * 2e-6, cap)
        async with anyio.create_task_group() as group:
            for sizes in calls:
                group.start_soon(spend, budget, Usage(*sizes))
        assert budget.tokens <= cap
        assert budget.dollars <= budget.max_cost

    anyio.run(run)


async def test_the_last_call_is_asked_for_no_more_than_is_left():
    with ScriptedModel(["short"], usage=(100, 1500)) as server:
        mock = model(server, Budget(max_tokens=2000))
        await mock.complete("?")
        with pytest.raises(BudgetSpent):
            await mock.complete("?")
    assert [1500 < request.body["max_tokens"] < 2000 for request in server.requests] == [True]


async def test_every_run_has_a_cap_and_a_cost_cap_needs_a_price():
    listed, local = ModelSpec("gpt-5.5", OPENAI), ModelSpec("gpt-5.5", "http://127.0.0.1:1/v1")
    assert Budget.for_models([listed], None, None).max_cost == DEFAULT_DOLLARS
    assert Budget.for_models([listed, local], None, None).max_tokens == DEFAULT_TOKENS
    with pytest.raises(BadInput, match="--price"):
        Budget.for_models([listed, local], 1.0, None)


def test_the_users_table_describes_a_model(private_home):
    table = private_home / "models.toml"
    table.write_text('[models.small]\nname = "org/prover"\nbase_url = "http://localhost:1/v1"\ntools = false\n')
    spec = model_spec("small")
    assert (spec.name, spec.wire, spec.tools) == ("org/prover", "chat", False)
    assert model_spec("other").wire == "responses"
    table.write_text("[models.small]\nprise = 1\n")
    with pytest.raises(BadInput, match="prise"):
        model_spec("small")
