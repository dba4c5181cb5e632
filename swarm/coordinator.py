"""Keeps the symbolic workers busy on one file, and stops work that is no longer wanted."""

import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import anyio
from anyio.abc import TaskGroup

from lean_project.tasks import background
from lemma_store import events
from swarm.board import Board
from swarm.plan import Node
from swarm.run import WORKER_NAME
from swarm.schedule import Job, Schedule
from swarm.workers.worker import Worker

PAUSE_SECONDS = 7 * 24 * 3600  # the longest pause


class Coordinator:
    def __init__(self, board: Board, workers: Sequence[Worker]) -> None:
        self.board = board
        self.workers = workers
        self.effort = 0  # heartbeats so far
        self._schedule = Schedule(board, workers)
        self._running: dict[Job, anyio.CancelScope] = {}
        self._has_moves = True
        self._paused_at: float | None = None
        self._clocks: list[anyio.CancelScope] = []
        self._changed = anyio.Event()
        self._idle = anyio.Lock(fast_acquire=True)  # idle workers queue here, so that a change wakes one and not all
        board.listeners.append(self._notice)

    @property
    def is_exhausted(self) -> bool:
        """Nothing is running, and nothing is left to try or the heartbeats are spent."""
        return not self._running and not self._has_moves

    def favour(self, node: Node, factor: float = 1) -> None:
        """Search from this node, or multiply its share of the search."""
        self._schedule.favour(node, factor)
        self.wake()

    def pause(self, paused: bool) -> None:
        """No move starts, and time limits stand still."""
        if paused == (self._paused_at is not None):
            return
        shift = PAUSE_SECONDS if self._paused_at is None else time.monotonic() - self._paused_at - PAUSE_SECONDS
        self._paused_at = time.monotonic() if paused else None
        for clock in self._clocks:
            clock.deadline += shift
        self.wake()

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        """Leave the block after so many seconds, not counting pauses."""
        with anyio.move_on_after(seconds + (0 if self._paused_at is None else PAUSE_SECONDS)) as clock:
            self._clocks.append(clock)
            try:
                yield
            finally:
                self._clocks.remove(clock)

    def wake(self) -> None:
        """Have the workers and everyone in `until` look again."""
        self._has_moves = True
        self._signal()

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.wait()

    @asynccontextmanager
    async def searching(self) -> AsyncIterator[None]:
        """The workers run for as long as the block does."""
        async with background() as tasks:
            for name in self.board.run.worker_names:
                tasks.start_soon(self._work, name)
            self.board.on_waiting = partial(self._cover, tasks)
            try:
                yield
            finally:
                self.board.on_waiting = lambda goes_on: None

    def _cover(self, tasks: TaskGroup, goes_on: Callable[[], bool]) -> None:
        """A move that waits for the lab leaves a core free, so others are made meanwhile."""

        async def cover() -> None:
            while goes_on() and self._may_start():
                await self._move()
                await anyio.lowlevel.checkpoint()

        if len(self._running) <= len(self.board.run.worker_names):
            tasks.start_soon(cover)

    async def _work(self, name: str) -> None:
        WORKER_NAME.set(name)
        while True:
            if not self._may_start():
                async with self._idle:
                    await self.until(self._may_start)
            async with self.board.run.floor.seats[name]:
                await self._move()
            await anyio.lowlevel.checkpoint()

    async def _move(self) -> None:
        budget = self.board.run.settings.heartbeats
        job = self._schedule.take() if budget is None or self.effort < budget else None
        if job is None:
            self._has_moves = False
            self._signal()
            return
        effort = 0
        try:
            with anyio.CancelScope() as self._running[job]:
                effort = await job.move.run()
        finally:
            del self._running[job]
            self._schedule.finish(job, effort)
        self.effort += effort
        self._schedule.trim(job.node for job in self._running)
        self.wake()

    def _may_start(self) -> bool:
        return self._has_moves and self._paused_at is None

    def _notice(self, event: events.Event) -> None:
        plan = self.board.plan
        match event:
            case events.RouteAdded(parent=parent):
                self._schedule.changed(plan.nodes[parent])
            case events.Proved(node=number) | events.Refuted(node=number) | events.Dropped(node=number):
                for node in (plan.nodes[number], *(route.parent for route in plan.nodes[number].uses)):
                    self._schedule.changed(node)
                for job, scope in self._running.items():
                    if not plan.is_wanted(job.node):
                        scope.cancel()
            case _:
                return
        self.wake()

    def _signal(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()
