"""A tool is a typed async function. Its signature and docstring are all that a model or an MCP client is shown."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, Concatenate, Generic, Protocol, TypeVar, get_type_hints

import msgspec

from swarm.models.wire import Json, ToolSchema

Context = TypeVar("Context")
MAX_ARGUMENT_BYTES = 200_000


class Refusal(Exception):
    """The call cannot be carried out. The message tells the agent what to do instead."""


class ToolReply(msgspec.Struct, frozen=True):
    text: str
    refused: bool = False


class Tools(Protocol):
    """The tools as one agent holds them."""

    @property
    def schemas(self) -> Sequence[ToolSchema]: ...

    async def call(self, name: str, arguments: str | Json) -> ToolReply: ...


def about(description: str, **limits: Any) -> msgspec.Meta:
    return msgspec.Meta(description=description, **limits)


class Tool(Generic[Context]):
    def __init__(self, function: Callable[Concatenate[Context, ...], Awaitable[str]]) -> None:
        self.function = function
        hints = get_type_hints(function, include_extras=True)
        _, *parameters = inspect.signature(function).parameters.values()
        fields = [(p.name, hints[p.name], msgspec.NODEFAULT if p.default is p.empty else p.default) for p in parameters]
        self._arguments = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
        schema = msgspec.json.schema_components([self._arguments])[1]["Arguments"]
        properties = {name: _plain(field) for name, field in schema["properties"].items()}
        self.schema = ToolSchema(
            function.__name__,
            " ".join((function.__doc__ or "").split()),
            {"type": "object", "properties": properties, "required": schema["required"]},
        )

    async def __call__(self, context: Context, arguments: str | Json) -> str:
        try:
            encoded = (arguments or "{}").encode() if isinstance(arguments, str) else msgspec.json.encode(arguments)
            if len(encoded) > MAX_ARGUMENT_BYTES:
                raise Refusal(f"A call may hold {MAX_ARGUMENT_BYTES:,} bytes at most.")
            # Models write null for what they mean to leave out, and numbers as strings.
            given = {
                name: value for name, value in msgspec.json.decode(encoded, type=Json).items() if value is not None
            }
            checked = msgspec.convert(given, self._arguments, strict=False)
        except (ValueError, RecursionError) as error:
            names = ", ".join(self.schema.parameters["properties"]) or "nothing"
            raise Refusal(f"{error}. `{self.schema.name}` takes a JSON object with: {names}.") from error
        return await self.function(context, **msgspec.structs.asdict(checked))


class Toolbox(Generic[Context]):
    """Tools bound to the first argument that they all take."""

    def __init__(self, tools: Iterable[Tool[Context]], context: Context) -> None:
        self._tools = {tool.schema.name: tool for tool in tools}
        self._context = context
        self.schemas = [tool.schema for tool in self._tools.values()]

    async def call(self, name: str, arguments: str | Json) -> ToolReply:
        if name not in self._tools:
            return ToolReply(f"There is no such tool. The tools are: {', '.join(self._tools)}.", refused=True)
        try:
            return ToolReply(await self._tools[name](self._context, arguments))
        except Refusal as refusal:
            return ToolReply(str(refusal), refused=True)


def _plain(field: Json) -> Json:
    """Small servers turn a schema into a grammar, which cannot hold unions or long limits. We check those anyway."""
    first, *_ = field.get("anyOf", [{}])
    merged = {"type": "string", **field, **first}
    return {key: merged[key] for key in ("type", "enum", "items", "description") if key in merged}
