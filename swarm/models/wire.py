"""What the two model APIs have in common."""

import json
from collections.abc import Sequence
from typing import Any, Protocol

import msgspec

from swarm.models.prices import Usage

Json = dict[str, Any]


class ToolSchema(msgspec.Struct, frozen=True):
    name: str
    description: str
    parameters: Json


class ToolCall(msgspec.Struct, frozen=True):
    id: str
    name: str
    arguments: str


class Reply(msgspec.Struct, frozen=True):
    text: str
    calls: list[ToolCall]
    items: list[Json]  # the reply in the API's own form
    usage: Usage | None
    truncated: bool = False


class Wire(Protocol):
    path: str

    def request(self, system: str, history: Sequence[Json], tools: Sequence[ToolSchema]) -> Json: ...

    def output_limit(self, host: str) -> str:
        """The name of the field that limits the reply's tokens."""

    def tool_result(self, call: ToolCall, text: str) -> Json: ...

    def read(self, events: Sequence[Json]) -> Reply:
        """Join the events of one stream, or raise BrokenReply."""

    def repeated(self, reply: Reply) -> list[Json]:
        """What the next request repeats of a reply."""


def repeatable(arguments: str) -> str:
    """Servers parse the calls in the history, so one malformed call would make every later request fail."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
