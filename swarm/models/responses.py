"""The Responses API. Nothing is stored at the provider: each request carries the whole history."""

from collections.abc import Sequence

import msgspec

from swarm.models.errors import BrokenReply, ContextFull
from swarm.models.prices import Usage
from swarm.models.wire import Json, Reply, ToolCall, ToolSchema, repeatable


class _Part(msgspec.Struct):
    text: str = ""


class _Item(msgspec.Struct):
    type: str
    content: list[_Part] | None = None
    call_id: str | None = None
    name: str = ""
    arguments: object = ""


class _Details(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    input_tokens: int
    output_tokens: int
    input_tokens_details: _Details | None = None


class _Error(msgspec.Struct):
    code: str | None = None
    message: str = ""


class _Response(msgspec.Struct):
    output: list[Json] | None = None
    usage: _Usage | None = None
    error: _Error | None = None


class Responses:
    path = "/responses"

    def request(self, system: str, history: Sequence[Json], tools: Sequence[ToolSchema]) -> Json:
        body: Json = {"input": list(history), "store": False}
        if system:
            body["instructions"] = system
        if tools:
            body["tools"] = [{"type": "function", "strict": False, **msgspec.structs.asdict(tool)} for tool in tools]
        return body

    def output_limit(self, host: str) -> str:
        return "max_output_tokens"

    def tool_result(self, call: ToolCall, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call.id, "output": text}

    def read(self, events: Sequence[Json]) -> Reply:
        endings = ("response.completed", "response.incomplete", "response.failed")
        last = next((event for event in events if event.get("type") in endings), None)
        if last is None:
            raise BrokenReply("the stream ended before the reply did")
        response = msgspec.convert(last.get("response"), _Response)
        if last["type"] == "response.failed":
            error = response.error or _Error()
            raise (ContextFull if error.code == "context_length_exceeded" else BrokenReply)(error.message)
        done = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
        raw = msgspec.convert(done or response.output or [], list[Json])
        items = msgspec.convert(raw, list[_Item])
        text = "".join(part.text for item in items if item.type == "message" for part in item.content or [])
        calls = [ToolCall(it.call_id or "", it.name, str(it.arguments)) for it in items if it.type == "function_call"]
        usage = _usage(response.usage) if response.usage else None
        return Reply(text, calls, raw, usage, truncated=last["type"] == "response.incomplete")

    def repeated(self, reply: Reply) -> list[Json]:
        # An id refers to a stored item, and reasoning can be taken up again only from its encrypted form.
        kept = [item for item in reply.items if item["type"] != "reasoning" or item.get("encrypted_content")]
        items = [{field: value for field, value in item.items() if field not in ("id", "status")} for item in kept]
        for item in items:
            if item["type"] == "function_call":
                item["arguments"] = repeatable(str(item.get("arguments")))
        return items if reply.text or reply.calls else []


def _usage(usage: _Usage) -> Usage:
    details = usage.input_tokens_details or _Details()
    return Usage(usage.input_tokens, usage.output_tokens, details.cached_tokens or 0)
