"""`swarm mcp`: the tools for anyone's agents."""

import os
import re
from collections.abc import Sequence

import anyio
from mcp import MCPError
from mcp.server.stdio import stdio_server
from mcp.types import INVALID_PARAMS
from starlette.requests import Request

from lean_project.errors import BadInput
from lemma_store import events
from swarm.agents.briefing import joined
from swarm.agents.desk import Desk
from swarm.agents.prompts import PROMPTS
from swarm.agents.team import Team
from swarm.api import Observer
from swarm.models.wire import Json
from swarm.settings import Settings
from swarm.tools.catalogue import team_tools
from swarm.tools.hosting import HostedFile, open_files
from swarm.tools.loopback import Tokens, serve
from swarm.tools.mcp import mcp_server
from swarm.tools.toolbox import ToolReply

MOST_AGENTS = 256
SHORTEST_TOKEN = 16
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")


class _Guest:
    def __init__(self, team: Team, name: str, files: Sequence[HostedFile]) -> None:
        self._desk = Desk(team, name, team_tools(team))
        self.schemas = self._desk.schemas
        self._files = files
        team.run.record(events.AgentStarted(name, "mcp"))

    async def call(self, name: str, arguments: str | Json) -> ToolReply:
        desk = self._desk
        reply = await desk.act(name, arguments)
        for file in self._files:
            if desk.focus and file.frontier is desk.team.frontier(desk.focus):
                await file.save()
        return desk.with_news(reply)


async def serve_files(path: str, settings: Settings, port: int | None, observer: Observer, stop: anyio.Event) -> None:
    """Over standard input and output, or over HTTP if there is a port. Ends with the input, or when `stop` is set."""
    token = os.environ.get("SWARM_MCP_TOKEN") or None
    if token and not (len(token) >= SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise BadInput(f"SWARM_MCP_TOKEN must have at least {SHORTEST_TOKEN} ASCII characters")
    async with open_files(path, settings, observer, stop) as (team, files):
        guests: dict[str, _Guest] = {}

        def guest(request: Request | None) -> _Guest:
            given = request and request.query_params.get("agent")
            if given and (not _NAME.fullmatch(given) or given in ("team", "user")):
                raise MCPError(INVALID_PARAMS, "an agent's name is a letter, then up to 31 letters, digits, - or _")
            key = given or (request and request.headers.get("mcp-session-id")) or "guest"
            if key not in guests:
                if len(guests) >= MOST_AGENTS:
                    raise MCPError(INVALID_PARAMS, f"this server has had its limit of {MOST_AGENTS} agents")
                guests[key] = _Guest(team, given or f"guest-{len(guests) + 1}", files)
            return guests[key]

        server = mcp_server(
            [tool.schema for tool in team_tools(team)], guest, joined(team.run.adapter.instructions, PROMPTS.outside)
        )
        if port is None:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        else:
            tokens = Tokens[bool]()
            with tokens.issued(True, token) as issued:
                async with serve(server.streamable_http_app(json_response=True), tokens, port) as url:
                    shown = "$SWARM_MCP_TOKEN" if token else issued
                    print(f"URL: {url}/mcp?agent=NAME\nAuthorization: Bearer {shown}", flush=True)
                    await stop.wait()
