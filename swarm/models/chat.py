"""The Chat Completions API, as OpenAI, vLLM, llama.cpp and Ollama stream it."""

import secrets
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from swarm.models.errors import BrokenReply
from swarm.models.prices import Usage
from swarm.models.wire import Json, Reply, ToolCall, ToolSchema, repeatable


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | None = None


class _CallPiece(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function = msgspec.field(default_factory=_Function)
    extra_content: Json | None = None  # Gemini wants its thought signatures back


class _Delta(msgspec.Struct):
    content: str | None = None
    reasoning_content: str | None = None  # DeepSeek wants it back between tool calls
    tool_calls: list[_CallPiece] | None = None


class _Choice(msgspec.Struct):
    delta: _Delta = msgspec.field(default_factory=_Delta)
    finish_reason: str | None = None


class _Details(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int
    completion_tokens: int
    prompt_tokens_details: _Details | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] = []
    usage: _Usage | None = None


class Chat:
    path = "/chat/completions"

    def request(self, system: str, history: Sequence[Json], tools: Sequence[ToolSchema]) -> Json:
        opening = [{"role": "system", "content": system}] if system else []
        body: Json = {"messages": [*opening, *history], "stream_options": {"include_usage": True}}
        if tools:
            body["tools"] = [{"type": "function", "function": msgspec.structs.asdict(tool)} for tool in tools]
        return body

    def output_limit(self, host: str) -> str:
        # OpenAI's reasoning models refuse the older name, and Ollama ignores the newer one.
        return "max_completion_tokens" if host.endswith(("openai.com", "azure.com")) else "max_tokens"

    def tool_result(self, call: ToolCall, text: str) -> Json:
        return {"role": "tool", "tool_call_id": call.id, "content": text}

    def read(self, events: Sequence[Json]) -> Reply:
        chunks = msgspec.convert(events, list[_Chunk])
        choices = [choice for chunk in chunks for choice in chunk.choices]
        endings = {choice.finish_reason for choice in choices if choice.finish_reason}
        if not endings or "error" in endings:
            raise BrokenReply("the stream ended before the reply did")
        text = "".join(choice.delta.content or "" for choice in choices)
        message: Json = {"role": "assistant", "content": text}
        groups = _grouped([piece for choice in choices for piece in choice.delta.tool_calls or []])
        calls = [_joined(pieces) for pieces in groups]
        if calls:
            message["tool_calls"] = [_repeated(call, pieces) for call, pieces in zip(calls, groups, strict=True)]
            if reasoning := "".join(choice.delta.reasoning_content or "" for choice in choices):
                message["reasoning_content"] = reasoning
        usage = next((_usage(chunk.usage) for chunk in reversed(chunks) if chunk.usage), None)
        return Reply(text, calls, [message], usage, truncated="length" in endings)

    def repeated(self, reply: Reply) -> list[Json]:
        return reply.items


def _grouped(pieces: list[_CallPiece]) -> list[list[_CallPiece]]:
    """Some servers give every call the same index, or none, so a new id also starts a new call."""
    ids: dict[int | None, str] = {}
    groups = defaultdict(list)
    for piece in pieces:
        ids[piece.index] = piece.id or ids.get(piece.index, "")
        groups[piece.index, ids[piece.index]].append(piece)
    return list(groups.values())


def _joined(pieces: list[_CallPiece]) -> ToolCall:
    name = next((piece.function.name for piece in pieces if piece.function.name), "unnamed")
    arguments = "".join(piece.function.arguments or "" for piece in pieces)
    return ToolCall(pieces[0].id or secrets.token_hex(5)[:9], name, arguments)


def _repeated(call: ToolCall, pieces: list[_CallPiece]) -> Json:
    extra = next(({"extra_content": piece.extra_content} for piece in pieces if piece.extra_content), {})
    function = {"name": call.name, "arguments": repeatable(call.arguments)}
    return {"id": call.id, "type": "function", "function": function, **extra}


def _usage(usage: _Usage) -> Usage:
    details = usage.prompt_tokens_details or _Details()
    return Usage(usage.prompt_tokens, usage.completion_tokens, details.cached_tokens or 0)
