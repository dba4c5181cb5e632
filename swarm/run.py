"""What the files of one run share."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import anyio

from adapters.adapter import Adapter
from lean_project.cache import Report
from lean_project.pool import Pool
from lemma_store.events import Command, Event
from lemma_store.library import Library
from swarm.settings import Settings

if TYPE_CHECKING:
    from swarm.agents.hiring import Crew
    from swarm.resume.past import PastFile

WORKER_NAME: ContextVar[str] = ContextVar("worker", default="search")


@dataclass
class Run:
    settings: Settings
    adapter: Adapter
    library: Library
    pool: Pool
    record: Callable[[Event], None]
    report: Report = lambda message: None
    take_commands: Callable[[], list[Command]] = list
    stop: anyio.Event = field(default_factory=anyio.Event)  # end the search, and keep what is proved
    ids: Iterator[int] = field(default_factory=lambda: itertools.count(1))  # of nodes and routes
    crew: "Crew | None" = None  # when the user has named a model
    past: "Mapping[str, PastFile]" = field(default_factory=dict)  # by path, when the run is resumed

    @property
    def worker_names(self) -> list[str]:
        return [f"search-{number + 1}" for number in range(self.settings.worker_count if self.settings.symbolic else 0)]

    @staticmethod
    def worker_name() -> str:
        """Of the symbolic worker that calls it."""
        return WORKER_NAME.get()
