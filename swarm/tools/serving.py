"""`swarm mcp`: the tools for anyone's agents. A proof is judged and written as soon as a hole is closed."""

import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing

import anyio
from mcp import MCPError
from mcp.server.stdio import stdio_server
from mcp.types import INVALID_PARAMS
from starlette.requests import Request

from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.source import Source, check_writable, write_atomically
from lean_project.tasks import background
from lemma_store import events
from swarm.agents.briefing import joined
from swarm.agents.desk import Desk
from swarm.agents.experience import Experience
from swarm.agents.frontier import Frontier
from swarm.agents.prompts import PROMPTS
from swarm.agents.team import Team
from swarm.api import Observer, open_run
from swarm.models.wire import Json
from swarm.proving import leave_patch, record_goals
from swarm.selection import find_targets
from swarm.settings import Settings
from swarm.tools.catalogue import SCHEMAS, TOOLS
from swarm.tools.loopback import Tokens, serve
from swarm.tools.mcp import mcp_server
from swarm.tools.toolbox import ToolReply
from swarm.workbench import Workbench, open_workbench

MOST_FILES = 32
MOST_AGENTS = 256
POLL_SECONDS = 0.25
SHORTEST_TOKEN = 16
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")


class _File:
    def __init__(self, team: Team, bench: Workbench) -> None:
        self.frontier = Frontier(bench.board, bench.coordinator, bench.roots, team.policy)
        self._team, self._bench = team, bench
        self._on_disk = bench.board.document.source.raw
        self._saved = (0, 0)
        self._saving = anyio.Lock()
        team.add(self.frontier)

    async def save(self) -> None:
        async with self._saving:
            roots = self._bench.roots
            done = sum(map(self.frontier.is_done, roots)), sum(not root.is_open for root in roots)
            if done == self._saved:
                return
            self._saved = done
            with anyio.CancelScope(shield=True):  # a client that leaves must not take its proof with it
                try:
                    remarks = await self._write()
                except (BadInput, EnvironmentFailure, OSError) as error:
                    remarks = [f"{self._bench.target.path} could not be written: {error}. The library keeps the proof."]
            for remark in remarks:
                self._team.run.report(remark)
                self._team.channels.tell([desk.name for desk in self._team.desks_at(self.frontier)], remark)

    async def _write(self) -> list[str]:
        path, (result, solved) = self._bench.target.path, await self._bench.finish()
        result.goals = [goal for goal in result.goals if goal.status != "open" or goal.reason]
        record_goals(self._team.run, result)
        remarks = [f"{goal.name} is {goal.status}: {goal.reason}" for goal in result.goals if goal.reason]
        if solved.raw == self._on_disk or not result.diff:
            return remarks
        if not write_atomically(path, solved.raw, expected=self._on_disk):
            return [*remarks, leave_patch(path, result).errors[-1]]
        self._on_disk = solved.raw
        return [*remarks, f"The proof passed the final check, and is written to {path}."]


class _Guest:
    schemas = SCHEMAS

    def __init__(self, team: Team, name: str, files: Sequence[_File]) -> None:
        self._desk = Desk(team, name, TOOLS)
        self._files = files
        team.run.record(events.AgentStarted(name, "mcp"))

    async def call(self, name: str, arguments: str | Json) -> ToolReply:
        desk = self._desk
        reply = await desk.call(name, arguments)
        for file in self._files:
            if desk.focus and file.frontier is desk.team.frontier(desk.focus):
                await file.save()
        return ToolReply(joined(reply.text, desk.news()), reply.refused)


async def serve_files(path: str, settings: Settings, port: int | None, observer: Observer, stop: anyio.Event) -> None:
    """Over standard input and output, or over HTTP if there is a port. Ends with the input, or when `stop` is set."""
    token = os.environ.get("SWARM_MCP_TOKEN") or None
    if token and not (len(token) >= SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise BadInput(f"SWARM_MCP_TOKEN must have at least {SHORTEST_TOKEN} ASCII characters")
    async with _open_files(path, settings, observer, stop) as (team, files):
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

        server = mcp_server(SCHEMAS, guest, joined(team.run.adapter.instructions, PROMPTS.outside))
        if port is None:
            async with stdio_server() as streams:
                await server.run(*streams, server.create_initialization_options())
        else:
            tokens = Tokens[bool]()
            with tokens.issued(True, token) as issued:
                async with serve(server.streamable_http_app(json_response=True), tokens, port) as url:
                    shown = "$SWARM_MCP_TOKEN" if token else issued
                    print(f"URL: {url}/mcp?agent=NAME\nAuthorization: Bearer {shown}", flush=True)
                    await stop.wait()


@asynccontextmanager
async def _open_files(
    path: str, settings: Settings, observer: Observer, stop: anyio.Event
) -> AsyncIterator[tuple[Team, list[_File]]]:
    targets = await find_targets([path], observer.report)
    sources = {target: Source.read(target.path) for target in targets}
    targets = [t for t in targets if t.is_named or any(word in sources[t].text for word in (b"sorry", b"admit"))]
    if len(targets) > MOST_FILES:
        raise BadInput(f"{path} has {len(targets)} files with a `sorry`, and one server takes {MOST_FILES} at most")
    async with open_run("mcp", targets, settings, observer, stop) as (run, _), AsyncExitStack() as stack:
        team = Team(run, stack.enter_context(closing(Experience(run.adapter, run.library.database.path))))
        files = []
        for target in targets:
            check_writable(target.path)
            bench = await stack.enter_async_context(open_workbench(run, target, sources[target]))
            await stack.enter_async_context(bench.searching())
            files.append(_File(team, bench))

        async def keep_saving() -> None:
            while True:
                await anyio.sleep(POLL_SECONDS)
                for file in files:
                    await file.save()

        async with background() as tasks:
            tasks.start_soon(keep_saving)
            yield team, files
        for file in files:
            await file.save()
