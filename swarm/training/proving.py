"""Proving as the trainer sees it: each `sorry` is a task, the prover is the actor, and Lean's kernel is the judge."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import anyio
import msgspec

from adapters.adapter import COORDINATION, Adapter
from adapters.budget import BudgetSpent, Cost, Meter
from adapters.errors import AdapterError, InfrastructureError
from adapters.tasks import Domain, Judgement, Task, Trace
from lean_project import verdict
from lean_project.cache import Report, digest
from lean_project.document import Document, Hole
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.lake import FileSetup, setup_file
from lean_project.pool import Pool
from lean_project.source import Source
from lean_project.spares import Spares
from lemma_store import events
from lemma_store.journal import Journal
from lemma_store.library import Library
from swarm.board import Board
from swarm.cluster.pools import open_servers
from swarm.coordinator import Coordinator
from swarm.find_adapter import find_adapter
from swarm.home import runs_folder
from swarm.lab.client import Lab
from swarm.placing import Placer
from swarm.run import Run
from swarm.selection import Target, find_targets, select_holes
from swarm.settings import Settings
from swarm.training import invention
from swarm.training.miner import Miner
from swarm.training.options import SubjectOptions
from swarm.training.replay import OpenFiles, RememberingLab, open_files
from swarm.training.tables import check_adapter
from swarm.training.texts import TEXTS
from swarm.training.traces import detours_of, moves_of, proof_routes
from swarm.workbench import Workbench
from swarm.workers.roster import open_workers
from swarm.workers.steps import Step, steps_of, traits_of

if TYPE_CHECKING:
    from swarm.models.budget import Budget as Cap

SEARCHES_KEPT = 10_000
GOAL_TOKENS = 300_000  # for the agents on one goal
BACKSTOP_SECONDS = 600  # for a search that is limited in heartbeats


@dataclass(frozen=True)
class _Problem:
    setup: FileSetup
    source: Source
    start: int  # of the `sorry`
    stop: int  # of its declaration


@dataclass
class Proving:
    pool: Pool
    options: SubjectOptions
    report: Report
    files: OpenFiles | None = None  # when searches repeat exactly
    cap: "Cap | None" = None  # on all model calls
    cores: int = 1  # of the pool
    spares: Spares | None = None
    _problems: dict[str, _Problem] = field(default_factory=dict)
    _searched: dict[tuple[str, str, int], tuple[Trace, Cost]] = field(default_factory=dict)

    @property
    def domain(self) -> Domain:
        return Domain(self, KernelJudge(), check_adapter, self.options.is_repeatable)

    @property
    def miner(self) -> Miner:
        return Miner([step for run in self.options.runs for step in _steps_that_paid(run)])

    @property
    def guide(self) -> str:
        examples = [step for step in invention.VOCABULARY.steps if "{" in step.tactic]
        return TEXTS.proving_guide + "\n".join(f"- `{step.tactic}` {step.each}".strip() for step in examples)

    def source(self, path: str) -> "Holes":
        return Holes(self, path)

    async def tasks_in(self, target: Target) -> list[Task]:
        source, setup = Source.read(target.path), await setup_file(target.path, self.report)
        async with (self.files or self.pool).open(setup, source) as document:
            for error in document.errors[:1]:
                self.report(error.located(target.path))
            holes = select_holes(document.holes, source, target, ())
            # A file with one problem belongs with its neighbours; a file with several is a family by itself.
            family = target.path.with_suffix("") if len(document.holes) > 1 else target.path.parent
            tasks = []
            for hole in holes:
                if hole.gap.goals and not hole.gap.obstacle and not hole.command.has_errors:
                    name = f"{target.path}:{hole.line} {hole.name}"
                    name += f" at byte {hole.gap.start}" * (sum(other.line == hole.line for other in holes) > 1)
                    self._problems[name] = _Problem(setup, source, hole.gap.start, hole.command.stop)
                    statement = "\n".join(goal.text for goal in hole.gap.goals)
                    tasks.append(Task(name, str(family), statement, " ".join(goal.key for goal in hole.gap.goals)))
            return tasks

    async def act(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        key = (_as_searched(adapter), task.id, seed)
        if key in self._searched:
            trace, cost = self._searched[key]
            meter.charge(cost)
            return trace
        try:
            trace = await self._attempt(adapter, task, seed, meter)
        except EnvironmentFailure as error:
            raise InfrastructureError(str(error)) from error
        if self.options.is_repeatable:
            self._searched[key] = trace, meter.total
            if len(self._searched) > SEARCHES_KEPT:
                del self._searched[next(iter(self._searched))]
        return trace

    def _open(self, problem: _Problem) -> AbstractAsyncContextManager[Document]:
        if self.files:
            return self.files.open(problem.setup, problem.source)
        return self.pool.open(problem.setup, Source(problem.source.text[: problem.stop]))

    @property
    def lab_kind(self) -> type[Lab]:
        return RememberingLab if self.files else Lab

    @asynccontextmanager
    async def bench(
        self, adapter: Adapter, task: Task, record: Callable[[events.Event], None], seed: int = 0, searches: bool = True
    ) -> AsyncIterator[Workbench]:
        """The plan and the library are empty, so no attempt profits from another."""
        problem = self._problems[task.id]
        async with AsyncExitStack() as stack:
            run = Run(self._settings(seed), adapter, stack.enter_context(Library(None)), self.pool, record, self.report)
            run.spares = self.spares
            document = await stack.enter_async_context(self._open(problem))
            hole = next(hole for hole in document.holes if hole.gap.start == problem.start)
            board = Board(run, str(problem.setup.path), document)
            workers = await stack.enter_async_context(open_workers(board, self.lab_kind)) if searches else []
            unused = verdict.Judge(problem.setup, self.report)  # never started: see `outcome`
            coordinator = Coordinator(board, workers)
            yield Workbench(Target(problem.setup.path), board, coordinator, unused, [hole], time.monotonic())

    async def _attempt(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        recorder = _Recorder(meter)
        async with self.bench(adapter, task, recorder.note, seed) as bench:
            board, coordinator, [hole] = bench.board, bench.coordinator, bench.holes
            run, settings = board.run, board.run.settings
            run.stop = recorder.stop
            if settings.has_agents:
                from swarm.agents.hiring import hire
                from swarm.training.metering import GoalCap, align

                assert self.cap is not None
                align(self.cap, meter)
                run.crew = hire(settings, adapter)
                run.crew.budget = GoalCap(GOAL_TOKENS, self.cap, recorder.halt)
            try:
                await bench.search()
            finally:
                meter.charge(Cost(work=coordinator.effort))
            if failure := recorder.overspent or (run.crew and run.crew.failure):
                raise failure
            if self.domain.repeatable and time.monotonic() > bench.deadline:
                raise InfrastructureError(f"the search was still within its heartbeats after {BACKSTOP_SECONDS} s")
            output, errors = await outcome(bench, hole)
            roots = [root.id for root in bench.roots]
            moves = moves_of(recorder.events, roots)
            detours = detours_of(recorder.events, roots, lambda node: traits_of(board.plan.nodes[node]))
        used = {COORDINATION, *(move.source for move in moves if move.source)}
        used.update(adapter.files if meter.total.tokens else ())  # an agent is shown, or can fetch, any of them
        return Trace(output, bool(output), tuple(moves), tuple(errors), tuple(sorted(used)), tuple(detours))

    def _settings(self, seed: int) -> Settings:
        options = self.options
        heartbeats = None if options.timeout else options.heartbeats
        settings = Settings(seed=seed, timeout=options.timeout or BACKSTOP_SECONDS, heartbeats=heartbeats, workers=1)
        if not options.agents:
            return settings
        agents = {"model": options.model, "base_url": options.base_url, "codex": options.codex}
        return msgspec.structs.replace(settings, agents=options.agents, max_tokens=GOAL_TOKENS, **agents)


class _Recorder:
    """Keeps a search's events, charges its agents' calls, and stops it when the training's budget is spent."""

    def __init__(self, meter: Meter) -> None:
        self.events: list[events.Event] = []
        self.stop = anyio.Event()
        self.overspent: BudgetSpent | AdapterError | None = None
        self._meter = meter

    def note(self, event: events.Event) -> None:
        self.events.append(event)
        if isinstance(event, events.Spent):
            self._meter.charge(Cost.of_call(event.input_tokens, event.output_tokens, event.usd))
            try:
                self._meter.check()
            except (BudgetSpent, AdapterError) as overspent:
                self.halt(overspent)

    def halt(self, overspent: BudgetSpent | AdapterError) -> None:
        self.overspent = overspent
        self.stop.set()


def _as_searched(adapter: Adapter) -> str:
    """A digest of all that the symbolic workers read."""
    steps = (text for skill in adapter.skills if skill.steps_text for text in (skill.name, skill.steps_text))
    return digest(adapter.files.get(COORDINATION, ""), *steps)


async def outcome(bench: Workbench, hole: Hole) -> tuple[str, list[str]]:
    """The proof or counterexample if the kernel accepted one, or else what stood in the way.

    The proof is elaborated in place by the server. The replay in a separate process, which `swarm prove` always makes,
    would cost several times as much as the search.
    """
    if refuted := next((root for root in bench.roots if root.state == "refuted"), None):
        return f"false: {refuted.counterexample}", []
    placer = Placer(bench.board, bench.judge)
    if all(root.state == "proved" for root in bench.roots):
        if fill := await placer.fitting(hole):
            return "\n\n".join([*fill.lemmas.values(), fill.script]), []
        return "", ["the proof that was found fails in place"]
    stuck = [node for node in bench.board.plan.nodes.values() if node.is_open and node.tried]
    return "", [f"left open:\n{node.goal.text}" for node in sorted(stuck, key=lambda n: -sum(n.tried.values()))[:2]]


class KernelJudge:
    async def judge(self, task: Task, trace: Trace) -> Judgement:
        """A trace is finished only by the kernel's word, which no adapter can influence."""
        return Judgement(float(trace.finished), "The kernel accepted it." if trace.finished else "It is still open.")


@dataclass(frozen=True)
class Holes:
    proving: Proving
    path: str

    async def tasks(self) -> list[Task]:
        targets = await find_targets([self.path], self.proving.report)
        return [task for target in targets for task in await self.proving.tasks_in(target)]


def _steps_that_paid(name: str) -> Sequence[Step]:
    """From the proofs in a run's journal: the built-in steps, and whatever else was written, as it stands."""
    with Journal.open(runs_folder(), name) as journal:
        record = journal.read_only(events.NodeAdded, events.RouteAdded, events.Proved)
    holes = [event.node for event in record if isinstance(event, events.NodeAdded) and event.kind == "hole"]
    routes = [route for route, _ in proof_routes(record, holes)]
    known = {entry.name: entry.step for entry in steps_of(find_adapter("default"))}
    written = (line.strip() for route in routes if route.step not in known for line in route.tactic.splitlines())
    return [*dict.fromkeys(known[route.step] for route in routes if route.step in known), *invention.quoted(written)]


@asynccontextmanager
async def open_proving(options: SubjectOptions, report: Report) -> AsyncIterator[Proving]:
    if options.agents and not options.model:
        raise BadInput("--agents needs --model or --codex")
    async with open_servers(options.ray, Settings().worker_count, report) as (pool, cores), AsyncExitStack() as stack:
        files = await stack.enter_async_context(open_files(pool, report)) if options.is_repeatable else None
        spares = await stack.enter_async_context(aclosing(Spares()))
        yield Proving(pool, options, report, files, cores=cores, spares=spares)
