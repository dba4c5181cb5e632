"""Codex's only way out: the tools over MCP, and a relay to its model.

The relay holds the key and the budget, so Codex never sees the one and cannot overrun the other.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio
import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lean_project.errors import BadInput, EnvironmentFailure
from swarm.agents.assignment import Assignment
from swarm.models.client import Model
from swarm.models.errors import BudgetSpent, ContextFull
from swarm.models.prices import Usage
from swarm.models.wire import Json, Reply, ToolSchema
from swarm.tools.loopback import Tokens, serve
from swarm.tools.mcp import mcp_server

_OURS = {"authorization", "host", "accept-encoding", "content-length", "content-type", "connection"}


@dataclass
class Guest:
    model: Model
    work: Assignment
    failure: Exception | None = None  # why its model can be called no more
    calls: set[anyio.CancelScope] = field(default_factory=set)

    def drop_calls(self) -> None:
        for call in self.calls:
            call.cancel()


@dataclass
class Gateway:
    url: str
    tokens: Tokens[Guest]


@asynccontextmanager
async def open_gateway(schemas: Sequence[ToolSchema]) -> AsyncIterator[Gateway]:
    tokens = Tokens[Guest]()

    def guest(request: Request | None) -> Guest:
        if holder := request and tokens.holder(request.headers):
            return holder
        raise PermissionError("this agent has been dismissed")

    async def relay(request: Request) -> Response:
        events = await _relay(guest(request), request)
        return Response(
            b"".join(b"data: %b\n\n" % msgspec.json.encode(e) for e in events), media_type="text/event-stream"
        )

    app = mcp_server(schemas, lambda request: guest(request).work.tools).streamable_http_app(
        json_response=True,
        stateless_http=True,
        custom_starlette_routes=[Route("/v1/responses", relay, methods=["POST"])],
    )
    async with serve(app, tokens) as url:
        yield Gateway(url, tokens)


async def _relay(guest: Guest, request: Request) -> list[Json]:
    """The whole reply is read before Codex sees any of it, so a retry cannot make it act twice."""
    headers = {name: value for name, value in request.headers.items() if name not in _OURS}
    with anyio.CancelScope() as call:
        guest.calls.add(call)
        try:
            return _events(await guest.model.send(await request.json(), guest.work.caller, headers))
        except ContextFull as error:
            return _failed("context_length_exceeded", error)
        except (BadInput, EnvironmentFailure, BudgetSpent) as error:
            guest.failure = error
            return _failed("invalid_prompt", error)
        finally:
            guest.calls.discard(call)
    return []


def _events(reply: Reply) -> list[Json]:
    used = reply.usage or Usage()
    usage = {"input_tokens": used.input, "output_tokens": used.output, "total_tokens": used.tokens}
    items = [{"type": "response.output_item.done", "item": item} for item in reply.items]
    return [*items, {"type": "response.completed", "response": {"id": "relayed", "usage": usage}}]


def _failed(code: str, error: Exception) -> list[Json]:
    return [{"type": "response.failed", "response": {"error": {"code": code, "message": str(error)}}}]
