"""The journal of a run: one SQLite file that the run appends to and any number of watchers read."""

import itertools
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self, TypeVar, Union

import msgspec

from lemma_store import events
from lemma_store.database import Database, Schema, StoreError
from lemma_store.events import Command, Event

LATEST = "latest"
BATCH_SECONDS = 0.1
STREAMED_EVENTS = 5000
CLOCK_SLACK_SECONDS = 2  # The system reports a process's start time only roughly.

SCHEMA = Schema(
    "journal",
    application_id=0x53574A52,
    migrations=(
        """CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, body TEXT NOT NULL);
        CREATE INDEX events_by_kind ON events (kind);
        CREATE TABLE inbox (id INTEGER PRIMARY KEY, body TEXT NOT NULL)""",
    ),
)

# Results and spending must outlive a killed process; the rest tell watchers whether the run is live.
_LIFE = (events.RunStarted, events.RunResumed, events.RunFinished)
_WRITTEN_AT_ONCE = frozenset(
    {events.Proved, events.Refuted, events.Spent, events.FileJudged, events.GoalFinished, events.Paused, *_LIFE}
)

_EVENTS: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Union[*Event.__subclasses__()])
_COMMANDS: msgspec.json.Decoder[Command] = msgspec.json.Decoder(Union[*Command.__subclasses__()])

T = TypeVar("T")
E = TypeVar("E", bound=Event)


class NoSuchRun(Exception):
    """A name matches no run, or several."""


def list_runs(folder: Path) -> list[str]:
    """The ids of the runs in a folder, oldest first."""
    return sorted(path.stem for path in folder.glob("*.db"))


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.run = path.stem
        self.database = Database(path, SCHEMA)
        self._lock = threading.Lock()
        self._waiting: list[tuple[str, str]] = []
        self._flushed = 0.0

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Start a run whose id is the time in UTC, to the millisecond, and a random tail."""
        now = time.time()
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(now))
        return cls(folder / f"{stamp}-{int(now % 1 * 1000):03}{os.urandom(2).hex()}.db")

    @classmethod
    def open(cls, folder: Path, run: str | None = None) -> Self:
        """Open the latest run, or the one whose id begins or ends with `run`."""
        runs = list_runs(folder)
        if not runs:
            raise NoSuchRun(f"there are no runs in {folder} yet; `swarm prove FILE` starts one")
        matches = runs[-1:] if run in (None, LATEST) else [r for r in runs if r.startswith(run) or r.endswith(run)]
        if not matches:
            raise NoSuchRun(f"no run is called {run!r}; `swarm runs` lists them")
        if len(matches) > 1:
            raise NoSuchRun(f"{len(matches)} runs match {run!r}, the latest being {matches[-1]}; give more of the id")
        return cls(folder / f"{matches[0]}.db")

    def append(self, event: Event) -> None:
        """Stamp the event's time, unless it has one, and record it. Most events wait for the next batch."""
        now = time.time()
        event.time = event.time or now
        with self._lock:
            if isinstance(event, events.RunResumed):
                self.database.execute("DELETE FROM inbox")  # A Stop meant for the dead process must not end this one.
            self._waiting.append((type(event).__name__, msgspec.json.encode(event).decode()))
        if type(event) in _WRITTEN_AT_ONCE or now - self._flushed > BATCH_SECONDS:
            self.flush()

    def flush(self) -> None:
        with self._lock:
            if self._waiting:
                with self.database.transaction():
                    self.database.connection.executemany("INSERT INTO events (kind, body) VALUES (?, ?)", self._waiting)
                self._waiting.clear()
                self._flushed = time.time()

    def read(self, after: int = 0, limit: int = -1) -> list[Event]:
        """The events in order, leaving out the first `after`: pass how many you have already read."""
        rows = self._query("SELECT body FROM events WHERE id > ? ORDER BY id LIMIT ?", after, limit)
        return [self._decode(_EVENTS, body) for body in rows]

    def stream(self) -> Iterator[Event]:
        """All the events, without holding them all: a long run has gigabytes."""
        for after in itertools.count(0, STREAMED_EVENTS):
            if not (chunk := self.read(after, STREAMED_EVENTS)):
                return
            yield from chunk

    def read_only(self, *kinds: type[E]) -> list[E]:
        """The events of some kinds, in order, without the cost of reading the rest."""
        marks = ", ".join("?" * len(kinds))
        rows = self._query(f"SELECT body FROM events WHERE kind IN ({marks}) ORDER BY id", *(k.__name__ for k in kinds))
        return [event for body in rows if isinstance(event := self._decode(_EVENTS, body), kinds)]

    def last(self) -> Event | None:
        rows = self._query("SELECT body FROM events ORDER BY id DESC LIMIT 1")
        return self._decode(_EVENTS, rows[0]) if rows else None

    def post(self, command: Command) -> None:
        with self._lock:
            self.database.execute("INSERT INTO inbox (body) VALUES (?)", msgspec.json.encode(command).decode())

    def take_commands(self) -> list[Command]:
        """Empty the inbox. This flushes too, so a run that polls for commands keeps its watchers up to date."""
        if not self._query("SELECT 'mail' FROM inbox LIMIT 1"):
            return []
        with self._lock, self.database.transaction():
            rows = self.database.execute("SELECT body FROM inbox ORDER BY id")
            self.database.execute("DELETE FROM inbox")
        return [self._decode(_COMMANDS, row[0]) for row in rows]

    def is_live(self) -> bool:
        """Whether the process that last started or resumed the run is still at work on it."""
        import psutil

        life: list[Event] = self.read_only(*_LIFE)
        if not life or not isinstance(start := life[-1], events.RunStarted | events.RunResumed):
            return False
        try:
            process = psutil.Process(start.pid)
            is_another_process = process.create_time() > start.time + CLOCK_SLACK_SECONDS
            return not is_another_process and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def close(self) -> None:
        self.flush()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _query(self, sql: str, *values: object) -> list[str]:
        self.flush()
        with self._lock:
            return [row[0] for row in self.database.execute(sql, *values)]

    def _decode(self, decoder: msgspec.json.Decoder[T], body: str) -> T:
        try:
            return decoder.decode(body)
        except msgspec.DecodeError as error:
            raise StoreError(f"the journal {self.path} has an entry that this Swarm cannot read: {error}") from error
