"""A policy behind an OpenAI-compatible server. It was trained on plain text, so this is the Completions API."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from adapters.policy.turns import Question, completion
from swarm.models.chat import Chat
from swarm.models.client import Caller, Model
from swarm.models.wire import Json, Reply


class _Choice(msgspec.Struct):
    text: str = ""
    finish_reason: str | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] = []
    usage: Json | None = None


class Completions(Chat):
    path = "/completions"

    def read(self, events: Sequence[Json]) -> Reply:
        return super().read([_as_chat(chunk) for chunk in msgspec.convert(events, list[_Chunk])])


def _as_chat(chunk: _Chunk) -> Json:
    choices = [{"delta": {"content": choice.text}, "finish_reason": choice.finish_reason} for choice in chunk.choices]
    return {"choices": choices, "usage": chunk.usage}


@dataclass(frozen=True)
class ServedPlayer:
    model: Model
    caller: Caller
    temperature: float

    async def choose(self, question: Question) -> str:
        offers = [completion(action) for action in question.offers]
        request: Json = {"prompt": question.prompt, "temperature": self.temperature, "stop": ["\n"]}
        request["stream_options"] = {"include_usage": True}
        # The same restriction in vLLM's words and in llama.cpp's. Each ignores the other's.
        request["structured_outputs"] = {"choice": offers}
        request["grammar"] = "root ::= " + " | ".join(json.dumps(offer, ensure_ascii=False) for offer in offers)
        self.caller.last_bytes = self.caller.last_tokens = 0  # no prompt extends the one before
        return (await self.model.send(request, self.caller)).text.strip().partition("\n")[0]
