"""One file from opening to verdict."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio

from lean_project.document import Document, Hole
from lean_project.errors import BadInput
from lean_project.lake import setup_file
from lean_project.source import Source, unified_diff
from lean_project.tasks import background
from lean_project.verdict import Judge, open_judge
from lemma_store import events
from swarm.board import Board
from swarm.coordinator import Coordinator
from swarm.outcomes import goal_results
from swarm.placing import Placed, Placer
from swarm.plan import Node
from swarm.polish import polish
from swarm.results import FileResult, GoalResult
from swarm.reuse.failures import SKIPPED, FailedSearches
from swarm.run import Run
from swarm.script import Scripts
from swarm.selection import Target, is_called, select_holes
from swarm.steering import obey
from swarm.workers.roster import open_workers

MAX_HOLES = 10_000
BASE_SECONDS = 60  # of search, when the user sets no time-out
SECONDS_PER_HOLE = 5
AGENT_SECONDS = 1800  # for one file, when the user names a model and sets no time-out
LOOK_SECONDS = 0.5
POLISH_SECONDS = 5
POLISH_SECONDS_PER_HOLE = 0.5


@dataclass
class Workbench:
    target: Target
    board: Board
    coordinator: Coordinator
    judge: Judge
    holes: list[Hole]  # those that the user asked for
    started: float  # by `time.monotonic`

    def __post_init__(self) -> None:
        self.roots: list[Node] = [node for hole in self.holes for node in self.board.nodes_of(hole)]
        self._unsettled = list(self.roots)
        self._skipped: list[Node] = []  # the same search failed on them before
        self.opened = self.searched = time.monotonic()
        self.ends: float | None = None  # in place of the settings' time-out
        self.placed = Placed(self.board.document.source, {}, {}, None)  # by the last `finish`

    @property
    def deadline(self) -> float:
        if self.ends is not None:
            return self.ends
        return self.opened + self.board.run.search_seconds(self._whole_seconds, len(self.holes))

    @property
    def _whole_seconds(self) -> float:
        if timeout := self.board.run.settings.timeout:
            return self.started + timeout - self.opened
        return max(BASE_SECONDS, SECONDS_PER_HOLE * len(self.holes))

    def done(self) -> list[bool]:
        """For each root, whether it is settled, or proved but for a `sorry` elsewhere."""
        scripts = Scripts()
        return [not root.is_open or scripts.route(root) is not None for root in self.roots]

    @property
    def is_settled(self) -> bool:
        while self._unsettled and not self._unsettled[-1].is_open:
            self._unsettled.pop()
        return not self._unsettled

    @asynccontextmanager
    async def searching(self) -> AsyncIterator[None]:
        """The symbolic workers run, and watchers are obeyed, for as long as the block does."""
        for root in self.roots:
            if root not in self._skipped:
                self.coordinator.favour(root)
        async with self.coordinator.searching(), background() as tasks:
            tasks.start_soon(obey, self.coordinator)
            yield

    async def search(self) -> None:
        """Until every goal is settled, nothing is left to try, time is up or the user stops the run."""
        coordinator, run = self.coordinator, self.board.run
        enough = anyio.Event()

        async def watch() -> None:
            # A proof that leans on an import will do while that import is still being filled.
            while not (run.stop.is_set() or (run.preview and not run.preview.may_finish and all(self.done()))):
                with anyio.move_on_after(LOOK_SECONDS):
                    await run.stop.wait()
            enough.set()
            coordinator.wake()

        seconds = self.ends - self.opened if self.ends else run.settings.timeout or self._whole_seconds
        failures = FailedSearches(self.board, seconds)
        resumed = run.past.get(str(self.target.path))
        if past := run.head_start.past if run.head_start else resumed:
            from swarm.resume.replay import replay

            self.ends = self.deadline + await replay(self.board, past, self.roots, self.deadline - self.opened)
        if not (resumed or run.crew or run.policy):  # a model may well do better the second time
            self._skipped = await failures.among([root for root in self.roots if root.is_open])
        async with self.searching(), background() as tasks:
            tasks.start_soon(watch)
            if run.policy:
                await run.policy.work(self)
                if not run.crew and not run.settings.symbolic:
                    return
            if run.crew:
                from swarm.agents.crew import work

                await work(run.crew, self)
                if run.crew.failure or not run.settings.symbolic:
                    return
            with coordinator.time_limit(self.deadline - time.monotonic()):
                await coordinator.until(lambda: self.is_settled or coordinator.is_exhausted or enough.is_set())
        has_models = run.crew or run.policy
        if not (has_models or run.preview or run.stop.is_set() or (run.head_start and run.head_start.is_all)):
            await failures.remember([r for r in self.roots if r not in self._skipped], time.monotonic() - self.opened)

    async def finish(self) -> tuple[FileResult, Source]:
        """Polish and judge what is proved so far. Gives the new text, and writes nothing."""
        board, self.searched = self.board, time.monotonic()
        if board.run.settings.polish:
            unspent = self.deadline - self.searched
            least = POLISH_SECONDS + POLISH_SECONDS_PER_HOLE * len(self.holes)
            with anyio.move_on_after(least if board.run.stop.is_set() else max(least, unspent)):
                await polish(board, self.roots)
        placed = self.placed = await Placer(board, self.judge).place(self.holes)
        board.refused = {*board.refused, *placed.refused} - placed.fills.keys()
        placed.refused.update(dict.fromkeys((node.hole for node in self._skipped), SKIPPED))
        goals = goal_results(board, self.holes, placed, self.started, self.searched) + self._hidden_goals()
        path, document = self.target.path, board.document
        result = FileResult(path=str(path), seconds=0, goals=sorted(goals, key=lambda goal: goal.line))
        result.errors = [error.located(path) for error in document.errors]
        result.diff = unified_diff(path, document.source, placed.source)
        return result, placed.source

    def _hidden_goals(self) -> list[GoalResult]:
        document, theorems = self.board.document, self.board.run.settings.theorems
        reason = "it uses `sorry` through a macro or tactic, so there is no place to put a proof"
        return [
            GoalResult(name=command.name, line=document.source.line_of(command.start), status="open", reason=reason)
            for command in document.commands
            if command.hides_sorry and not self.target.lines
            if not theorems or any(is_called(command.name, name) for name in theorems)
        ]


@asynccontextmanager
async def open_workbench(
    run: Run, target: Target, source: Source, choose: Callable[[Document], list[Hole]] | None = None
) -> AsyncIterator[Workbench]:
    """Raises `BadInput` for a file that cannot be worked on, and `TimeoutError` if Lean is too slow on it."""
    settings = run.settings
    setup = await setup_file(target.path, run.report)
    text = source.text.decode()
    async with (
        open_judge(setup, text, run.report, settings.allowed_axioms, run.spares) as judge,
        run.pool.open(setup, source, settings.timeout) as document,
    ):
        run.record(events.FileOpened(str(target.path), source.digest))
        _check(document, target, may_have_errors=choose is not None)
        holes = choose(document) if choose else select_holes(document.holes, source, target, settings.theorems)
        board = Board(run, str(target.path), document)
        async with open_workers(board) as workers:
            yield Workbench(target, board, Coordinator(board, workers), judge, holes, document.began)


def _check(document: Document, target: Target, *, may_have_errors: bool) -> None:
    if document.errors and not may_have_errors and not any(hole.gap.goals for hole in document.holes):
        more = f"\n(and {len(document.errors) - 1} more errors)" if len(document.errors) > 1 else ""
        raise BadInput(f"{document.errors[0].located(target.path)}{more}\n--repair mends proofs that do not compile")
    if len(document.holes) > MAX_HOLES:
        raise BadInput(f"{target.path}: {len(document.holes)} holes are more than the limit of {MAX_HOLES}")
