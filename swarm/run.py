"""What the files of one run share."""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import anyio

from adapters.adapter import Adapter
from lean_project.cache import Report
from lean_project.pool import Pool
from lean_project.spares import Spares
from lemma_store.events import Command, Event
from lemma_store.library import Library
from swarm.preview import HeadStart, Preview
from swarm.settings import Settings

if TYPE_CHECKING:
    from swarm.agents.hiring import Crew
    from swarm.coordinator import Coordinator
    from swarm.policy.worker import Policy
    from swarm.resume.past import PastFile

WORKER_NAME: ContextVar[str] = ContextVar("worker", default="search")


@dataclass
class Floor:
    """Where the files that are open at once meet."""

    # By the name of a worker, which makes a move in each file in turn.
    seats: defaultdict[str, anyio.Lock] = field(
        default_factory=lambda: defaultdict(partial(anyio.Lock, fast_acquire=True))
    )
    inboxes: "dict[Coordinator, deque[Command]]" = field(default_factory=dict)
    is_paused: bool = False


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
    policy: "Policy | None" = None  # when the adapter has a trained one
    spares: Spares | None = None  # with none, each file starts its own judge and lab
    past: "Mapping[str, PastFile]" = field(default_factory=dict)  # by path, when the run is resumed
    floor: Floor = field(default_factory=Floor)
    preview: Preview | None = None  # when the file in hand is searched before its turn
    head_start: HeadStart | None = None  # when it was

    @property
    def is_previewed(self) -> bool:
        return bool(self.head_start and self.head_start.seconds)

    def search_seconds(self, whole: float, holes: int) -> float:
        """The part of a file's time that this opening of it gets."""
        if self.head_start:
            return 0 if self.head_start.is_all else max(0, whole - self.head_start.seconds)
        return self.preview.seconds(whole, holes) if self.preview else whole

    @property
    def failure(self) -> Exception | None:
        """Why a model can be called no more."""
        return next((user.failure for user in (self.crew, self.policy) if user and user.failure), None)

    @property
    def worker_names(self) -> list[str]:
        return [f"search-{number + 1}" for number in range(self.settings.worker_count if self.settings.symbolic else 0)]

    @staticmethod
    def worker_name() -> str:
        """Of the symbolic worker that calls it."""
        return WORKER_NAME.get()
