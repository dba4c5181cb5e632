"""The tools over the Model Context Protocol."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from starlette.requests import Request

from swarm.models.wire import ToolSchema
from swarm.tools.toolbox import Tools


def mcp_server(
    schemas: Sequence[ToolSchema], tools_of: Callable[[Request | None], Tools], instructions: str | None = None
) -> Server[Any]:
    """`tools_of` says who is calling, from the HTTP request if there is one."""
    listed = [
        types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters) for tool in schemas
    ]

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await tools_of(context.request).call(call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(type="text", text=reply.text)], is_error=reply.refused)

    return Server(
        "swarm",
        version=version("swarm-prover"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema={tool.name: tool.parameters for tool in schemas}.get,
    )
