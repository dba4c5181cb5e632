"""`prove` and `bench` for Python programs. The command line calls these."""

import itertools
import os
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import msgspec

from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.spares import Spares
from lemma_store import events
from lemma_store.journal import Journal
from lemma_store.library import Library
from swarm.cluster.pools import open_servers
from swarm.files import prove_files
from swarm.find_adapter import find_adapter
from swarm.home import default_library, runs_folder
from swarm.project_settings import with_project_settings
from swarm.results import FileResult, RunResult
from swarm.run import Run
from swarm.selection import Target, find_targets
from swarm.settings import Settings

if TYPE_CHECKING:
    from swarm.resume.resumption import Resumption

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Observer:
    """What a caller hears of a run while it goes on."""

    report: Report = lambda message: None
    on_start: Callable[[Journal], None] = lambda journal: None
    on_event: Callable[[events.Event], None] = lambda event: None
    on_file: Callable[[FileResult], None] = lambda result: None


def prove(paths: Paths, settings: Settings | None = None, observer: Observer | None = None) -> RunResult:
    """Fill the holes of Lean files in place. Raises `BadInput` if the paths or settings are wrong."""
    return anyio.run(prove_async, paths, settings, observer)


def bench(paths: Paths, settings: Settings | None = None, observer: Observer | None = None) -> RunResult:
    """Like `prove`, but no file is edited, and each starts with an empty library unless the settings name one."""
    return anyio.run(prove_async, paths, settings, observer, "bench")


async def prove_async(
    paths: Paths,
    settings: Settings | None = None,
    observer: Observer | None = None,
    command: events.RunCommand = "prove",
    stop: anyio.Event | None = None,
) -> RunResult:
    """Setting `stop` ends the search, and keeps what is proved."""
    settings, observer = settings or Settings(), observer or Observer()
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if settings.read_project_settings:
        settings = with_project_settings(paths, msgspec.to_builtins(settings), observer.report, command == "bench")
    if settings.checkout is None:
        targets = await find_targets(paths, observer.report)
    elif command == "bench" and not settings.output:
        from swarm.leandojo import problem_targets

        targets = await problem_targets(map(Path, paths), Path(settings.checkout), settings.theorems, observer.report)
    else:
        raise BadInput("--checkout is for `swarm bench`, without --output")
    if settings.output and len(targets) > 1:
        raise BadInput(f"--output takes one file, and there are {len(targets)}")
    if command == "bench":
        settings = msgspec.structs.replace(settings, write=bool(settings.output), use_library=bool(settings.library))
    async with open_run(command, targets, settings, observer, stop) as (run, journal):
        result = await _work_through(run, journal, targets, observer, command)
    if settings.theorems and not any(file.goals or file.errors for file in result.files) and not result.stopped:
        raise BadInput(
            f"no declaration called {' or '.join(settings.theorems)} has a `sorry`; --list shows those that do"
        )
    return result


def resume(run: str | None = None, observer: Observer | None = None, **changes: object) -> RunResult:
    """Continue the latest run, or the one named. `changes` are settings, such as `timeout`."""
    from swarm.resume.resumption import Resumption

    return anyio.run(resume_async, Resumption.find(run, changes), observer or Observer())


async def resume_async(found: "Resumption", observer: Observer, stop: anyio.Event | None = None) -> RunResult:
    """The process works in the run's own directory meanwhile."""
    command, settings, targets = found.started.command, found.settings, found.targets
    with found.taken_over() as past:
        observer.report(f"Resuming run {found.journal.stem} in {found.started.cwd}")
        async with open_run(command, targets, settings, observer, stop, found.journal) as (run, journal):
            run.past, run.ids = past.files, itertools.count(past.last_id + 1)
            for spent in past.spent:
                if run.crew:
                    run.crew.budget.charge(spent.input_tokens + spent.output_tokens, spent.usd)
            return await _work_through(run, journal, targets, observer, command)


async def _work_through(
    run: Run, journal: Journal, targets: Sequence[Target], observer: Observer, command: events.RunCommand
) -> RunResult:
    files = await prove_files(run, targets, observer.on_file, is_bench=command == "bench")
    result = RunResult(run=journal.run, files=files, stopped=run.stop.is_set())
    if run.crew:
        result.tokens, result.dollars = run.crew.budget.tokens, run.crew.dollars
        if result.tokens:
            run.report(f"Spent {result.tokens:,} tokens" + (f", ${result.dollars:.2f}." if result.dollars else "."))
    return result


@asynccontextmanager
async def open_run(
    command: events.RunCommand,
    targets: Sequence[Target],
    settings: Settings,
    observer: Observer,
    stop: anyio.Event | None = None,
    resumed: Path | None = None,
) -> AsyncIterator[tuple[Run, Journal]]:
    adapter = find_adapter(settings.adapter)
    crew = None
    if settings.has_agents:
        from swarm.agents.hiring import hire

        crew = hire(settings, adapter)
    policy = None
    if command != "mcp" and settings.policy != "off" and (settings.policy or adapter.section("policy", dict)):
        from swarm.policy.worker import engage

        policy = engage(settings, adapter, crew.budget if crew else None)
    library_path = Path(settings.library or default_library()) if settings.use_library else None
    with (
        Library(library_path, observer.report) as library,
        Journal(resumed) if resumed else Journal.create(runs_folder()) as journal,
    ):
        library.database.on_full = journal.database.on_full = observer.report

        def record(event: events.Event) -> None:
            journal.append(event)
            observer.on_event(event)

        paths, encoded = [str(target.path) for target in targets], msgspec.json.encode(settings).decode()
        started = events.RunStarted(
            command, paths, encoded, str(Path.cwd()), os.getpid(), crew.budget.max_cost if crew else None
        )
        started.lines = {str(target.path): list(target.lines) for target in targets if target.lines}
        started.found = [str(target.path) for target in targets if not target.is_named]
        record(events.RunResumed(os.getpid(), encoded) if resumed else started)
        observer.on_start(journal)
        status: events.RunStatus = "failed"
        try:
            async with (
                open_servers(settings.ray, settings.worker_count, observer.report) as (pool, cores),
                aclosing(Spares()) as spares,
            ):
                settings = msgspec.structs.replace(settings, workers=settings.workers or cores)
                run = Run(settings, adapter, library, pool, record, observer.report, journal.take_commands)
                run.stop, run.crew, run.policy, run.spares = stop or run.stop, crew, policy, spares
                if crew:
                    run.report(crew.terms)
                for name in run.worker_names:
                    record(events.AgentStarted(name, "symbolic"))
                yield run, journal
            status = "stopped" if run.stop.is_set() else "finished"
        finally:
            record(events.RunFinished(status))
