"""A history that only grows, so that the provider's cache of it stays good."""

from collections.abc import Sequence

import msgspec

from swarm.models.client import Caller, Model
from swarm.models.wire import Json, Reply, ToolCall, ToolSchema

FULL = 0.7  # of the context window; the rest is for one more reply and the summary
BYTES_A_TOKEN = 3


class Conversation:
    def __init__(self, model: Model, caller: Caller, system: str, tools: Sequence[ToolSchema] = ()) -> None:
        self.replies = 0
        self._model, self._caller, self._system, self._tools = model, caller, system, tools
        self._history: list[Json] = []
        self._counted_tokens = self._counted_items = 0
        caller.last_bytes = caller.last_tokens = 0

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": text})

    def answer(self, call: ToolCall, text: str) -> None:
        self._history.append(self._model.wire.tool_result(call, text))

    async def reply(self) -> Reply:
        reply = await self._model.send(self._model.wire.request(self._system, self._history, self._tools), self._caller)
        self._history += self._model.wire.repeated(reply)
        self.replies += 1
        if reply.usage:
            self._counted_tokens, self._counted_items = reply.usage.tokens, len(self._history)
        return reply

    @property
    def full(self) -> bool:
        uncounted = len(msgspec.json.encode(self._history[self._counted_items :])) / BYTES_A_TOKEN
        return self._counted_tokens + uncounted > FULL * self._model.context
