"""Works through the files of a run: several at once, each finished only after those that it imports.

A file whose turn has not come may be *previewed*: searched against its imports as they are, and then put aside. When
it is opened again, what the preview found is replayed, and only that second opening is judged and written. With
agents, every file is previewed before the first of them starts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from lean_project.process import machine_bytes
from lean_project.tasks import background
from lemma_store import events
from lemma_store.library import Library
from swarm.preview import HeadStart, Postponed, Preview
from swarm.results import FileResult
from swarm.resume.files import continue_file
from swarm.run import Run
from swarm.selection import Target, imports_among

MOST_AT_ONCE = 8
BYTES_FOR_A_FILE = 4 * 2**30  # three Leans, each with imports as large as Mathlib


async def prove_files(
    run: Run, targets: Sequence[Target], on_file: Callable[[FileResult], None], *, is_bench: bool
) -> list[FileResult]:
    """In the order of `targets`. A run that is stopped leaves out the files that it has nothing to say about."""
    due = [target for target in targets if run.settings.repair or not target.can_be_skipped()]
    imports = await imports_among([target.path for target in due], run.report) if run.settings.write else {}
    files = _Files(run, list(targets), imports, on_file, is_isolated=is_bench and not run.settings.library)
    if not run.crew or (run.settings.symbolic and len(due) > 1):
        lanes = min(run.settings.worker_count, MOST_AT_ONCE, machine_bytes() // BYTES_FOR_A_FILE or 1)
        # A benchmark's problem has the machine to itself, or its time would mean nothing.
        await files.search(1 if is_bench else lanes)
    await files.finish([target for target in targets if target.path not in files.results])
    return [files.results[target.path] for target in targets if target.path in files.results]


@dataclass
class _Files:
    run: Run
    waiting: list[Target]
    imports: Mapping[Path, Sequence[Path]]
    on_file: Callable[[FileResult], None]
    is_isolated: bool
    results: dict[Path, FileResult] = field(default_factory=dict)
    head_starts: dict[Path, HeadStart] = field(default_factory=dict)
    busy: int = 0
    changed: anyio.Event = field(default_factory=anyio.Event)

    async def search(self, lanes: int) -> None:
        """Do all that can be done without agents."""
        async with background() as tasks:
            while True:
                while self.busy < lanes and not self.run.stop.is_set() and (target := self._next()):
                    self.waiting.remove(target)
                    self.busy += 1
                    tasks.start_soon(self._lane, target)
                if not self.busy:
                    return
                await self.changed.wait()
                self.changed = anyio.Event()

    async def finish(self, targets: Sequence[Target]) -> None:
        """One file at a time, so that the number of agents holds for the run."""
        for target in targets:
            head_start = self.head_starts.get(target.path)
            if not (self.run.stop.is_set() or self.run.failure):
                await self._prove(self.run, target)
            elif head_start and head_start.has_results:
                self.head_starts[target.path] = replace(head_start, is_all=True)
                await self._prove(replace(self.run, crew=None, policy=None), target)

    def _is_ready(self, target: Target) -> bool:
        return all(path in self.results for path in self.imports.get(target.path, ()))

    def _next(self) -> Target | None:
        fresh = [target for target in self.waiting if target.path not in self.head_starts]
        ready = filter(self._is_ready, fresh if self.run.crew else self.waiting)
        # What imports a broken file cannot be opened.
        return next(ready, None) or (fresh[0] if fresh and not self.run.settings.repair else None)

    async def _lane(self, target: Target) -> None:
        run, is_ready = self.run, self._is_ready(target)
        if run.crew:
            await self._preview(target, Preview.before_agents(run.adapter, bool(run.settings.timeout), is_ready))
        elif is_ready:
            await self._prove(run, target)
        else:
            await self._preview(target, Preview.before_imports())
        self.busy -= 1
        self.changed.set()

    async def _preview(self, target: Target, preview: Preview) -> None:
        from swarm.resume.past import Past

        past = Past(())

        def record(event: events.Event) -> None:
            past.read(event)
            self.run.record(event)

        try:
            await self._prove(replace(self.run, crew=None, policy=None, preview=preview, record=record), target)
        except Postponed as postponed:
            found = past.files[str(target.path)]
            self.head_starts[target.path] = HeadStart(found, postponed.seconds, postponed.has_results)
            self.waiting.insert(0, target)

    async def _prove(self, run: Run, target: Target) -> None:
        with Library(None) as empty:
            library = empty if self.is_isolated else run.library
            run = replace(run, library=library, head_start=self.head_starts.pop(target.path, None))
            self.results[target.path] = await continue_file(run, target)
        self.on_file(self.results[target.path])
