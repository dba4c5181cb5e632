"""Takes over a run that is no longer live."""

from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from lean_project.errors import BadInput
from lemma_store import events
from lemma_store.journal import Journal, list_runs
from swarm.home import runs_folder
from swarm.resume.past import Past
from swarm.selection import Target
from swarm.settings import Settings

RESUMABLE = ("prove", "bench")


@dataclass(frozen=True)
class Resumption:
    journal: Path
    started: events.RunStarted
    settings: Settings

    @classmethod
    def find(cls, run: str | None, changes: Mapping[str, object]) -> "Resumption":
        """`changes` are settings that hold from now on. Raises `NoSuchRun` or `BadInput`."""
        folder = runs_folder().absolute()
        with Journal.open(folder, run or _latest(folder)) as journal:
            starts, resumes = journal.read_only(events.RunStarted), journal.read_only(events.RunResumed)
        if not starts:
            raise BadInput(f"run {journal.run} was killed before it began; start it again")
        if (command := starts[0].command) not in RESUMABLE:
            raise BadInput(f"run {journal.run} is of `swarm {command}`; repeat that command to go on")
        settings = msgspec.json.decode(resumes[-1].settings if resumes else starts[0].settings)
        if "checkout" in settings:  # the journal does not hold the texts that were cut out of the dataset's files
            raise BadInput(f"run {journal.run} is of a dataset and cannot be resumed; repeat its command")
        return cls(journal.path, starts[0], Settings.given({**settings, **changes}))

    @property
    def targets(self) -> list[Target]:
        lines, found = self.started.lines, set(self.started.found)
        return [Target(Path(path), tuple(lines.get(path, ())), path not in found) for path in self.started.paths]

    @contextmanager
    def taken_over(self) -> Iterator[Past]:
        """Inside the block, this process is in the run's working directory, where its paths make sense."""
        lock, run = FileLock(self.journal.with_suffix(".lock")), self.journal.stem
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            with Journal(self.journal) as journal:
                if not lock.is_locked or journal.is_live():
                    raise BadInput(f"run {run} is still live; `swarm watch {run}` shows it and can stop it")
                past = Past(journal.stream())
            if not Path(self.started.cwd).is_dir():
                raise BadInput(f"run {run} was started in {self.started.cwd}, which no longer exists")
            with chdir(self.started.cwd):
                yield past
        finally:
            lock.release()


def _latest(folder: Path) -> str | None:
    """The last run that is not known to be of another command."""
    for run in reversed(list_runs(folder)):
        with Journal(folder / f"{run}.db") as journal:
            if all(started.command in RESUMABLE for started in journal.read_only(events.RunStarted)):
                return run
    return None
