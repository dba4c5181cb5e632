"""The files that `swarm mcp` keeps open. A proof is judged and written as soon as a hole is closed."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

import anyio

from lean_project.document import Hole
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.source import Source, check_writable, unified_diff, write_atomically
from lean_project.tasks import background
from swarm.agents.experience import Experience
from swarm.agents.frontier import Frontier
from swarm.agents.team import Team
from swarm.api import Observer, open_run
from swarm.proving import leave_patch, record_goals
from swarm.results import FileResult, GoalResult
from swarm.selection import Target, find_targets
from swarm.settings import Settings
from swarm.workbench import Workbench, open_workbench

MOST_FILES = 32
POLL_SECONDS = 0.1
# A save judges the whole file. So while proofs come quickly, it waits until there are this many times as many.
BATCH_GROWTH = 1.5
BATCH_SECONDS = 10


class HostedFile:
    def __init__(self, team: Team, bench: Workbench) -> None:
        self.frontier = Frontier(bench.board, bench.coordinator, bench.roots, team.policy)
        self._team, self._bench = team, bench
        self._on_disk = bench.board.document.source.raw
        self._written: set[Hole] = set()
        self._patch: str | None = None
        self._saved = (0, 0)
        self._saved_at = 0.0
        self._saving = anyio.Lock()
        team.add(self.frontier)

    async def save(self, *, at_once: bool = False) -> None:
        async with self._saving:
            roots = self._bench.roots
            done = sum(map(self.frontier.is_done, roots)), sum(not root.is_open for root in roots)
            is_early = done[1] < min(len(roots), int(BATCH_GROWTH * self._saved[1]))
            if done == self._saved or (is_early and not at_once and time.monotonic() < self._saved_at + BATCH_SECONDS):
                return
            self._saved = done
            with anyio.CancelScope(shield=True):  # a client that leaves must not take its proof with it
                try:
                    remarks = await self._write()
                except (BadInput, EnvironmentFailure, OSError) as error:
                    remarks = [f"{self._bench.target.path} could not be written: {error}. The library keeps the proof."]
            self._saved_at = time.monotonic()
            for remark in remarks:
                self._team.run.report(remark)
                self._team.channels.tell([desk.name for desk in self._team.desks_at(self.frontier)], remark)

    async def close(self) -> None:
        await self.save(at_once=True)
        unfinished = {root.hole: root for root in reversed(self._bench.roots) if not self.frontier.is_done(root)}
        goals = [GoalResult(name=r.name, line=hole.line, status="open", node=r.id) for hole, r in unfinished.items()]
        record_goals(self._team.run, FileResult(path=str(self._bench.target.path), seconds=0, goals=goals))

    async def _write(self) -> list[str]:
        path, (result, solved) = self._bench.target.path, await self._bench.finish()
        result.goals = [goal for goal in result.goals if goal.status != "open" or goal.reason]
        record_goals(self._team.run, result)
        remarks = [f"{goal.name} is {goal.status}: {goal.reason}" for goal in result.goals if goal.reason]
        if self.frontier.take_back(self._bench.placed):
            self._saved = (0, 0)
            remarks.append("What was refused is open again: send another proof.")
        if solved.raw == self._on_disk or not result.diff:
            return remarks
        if not write_atomically(path, solved.raw, expected=self._on_disk):
            return [*remarks, self._leave_patch(result, solved)]
        fresh = [hole for hole in self._bench.placed.fills if hole not in self._written]
        self._on_disk, self._written = solved.raw, set(self._bench.placed.fills)
        names = ", ".join(dict.fromkeys(hole.name for hole in fresh)) or "each goal"
        return [*remarks, f"The proof of {names} passed the final check, and is written to {path}."]

    def _leave_patch(self, result: FileResult, solved: Source) -> str:
        """One patch, with all the proofs that are not in the file."""
        path = self._bench.target.path
        if self._patch:
            Path(self._patch).unlink(missing_ok=True)
        result.diff = unified_diff(path, Source(self._on_disk), solved)
        self._patch = leave_patch(path, result).written
        return result.errors[-1]


@asynccontextmanager
async def open_files(
    path: str, settings: Settings, observer: Observer, stop: anyio.Event
) -> AsyncIterator[tuple[Team, list[HostedFile]]]:
    targets = [target for target in await find_targets([path], observer.report) if not target.can_be_skipped()]
    if (unfinished := sum(target.spells(b"sorry") for target in targets)) > MOST_FILES:
        raise BadInput(f"{path} has {unfinished} files with a `sorry`, and one server takes {MOST_FILES} at most")
    async with open_run("mcp", targets, settings, observer, stop) as (run, _), AsyncExitStack() as stack:
        team = Team(run, stack.enter_context(closing(Experience(run.adapter, run.library.database.path))))
        files: list[HostedFile] = []
        for target in targets:
            try:
                files += await _host(team, target, stack)
            except BadInput as error:
                if target.is_named:
                    raise
                run.report(f"Left out: {error}")
        async with background() as tasks:
            tasks.start_soon(_first_passes, team, files)
            tasks.start_soon(_rest_search, team, files)
            tasks.start_soon(_keep_saving, files)
            yield team, files
        for file in files:
            await file.close()


async def _host(team: Team, target: Target, stack: AsyncExitStack) -> list[HostedFile]:
    """A file of a folder that turns out to have no hole is closed again."""
    async with AsyncExitStack() as opened:
        bench = await opened.enter_async_context(open_workbench(team.run, target, Source.read(target.path)))
        if not (bench.holes or target.is_named):
            return []
        check_writable(target.path)
        bench.coordinator.pause(True)
        await opened.enter_async_context(bench.searching())
        stack.push_async_exit(opened.pop_all())
    return [HostedFile(team, bench)]


async def _first_passes(team: Team, files: Sequence[HostedFile]) -> None:
    for file in files:
        frontier = file.frontier
        await frontier.wait_for_search(team.policy.first_pass(len(frontier.holes)), frontier.is_finished)


async def _rest_search(team: Team, files: Sequence[HostedFile]) -> None:
    """Where nobody waits for it."""
    while True:
        for file in files:
            file.frontier.coordinator.pause(team.is_paused or time.monotonic() > file.frontier.search_until)
        await anyio.sleep(POLL_SECONDS)


async def _keep_saving(files: Sequence[HostedFile]) -> None:
    while True:
        await anyio.sleep(POLL_SECONDS)
        for file in files:
            await file.save()
