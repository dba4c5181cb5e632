"""Lets a command end in order on Ctrl-C."""

import signal
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from lean_project.tasks import background

T = TypeVar("T")


async def with_stop(work: Callable[[anyio.Event], Awaitable[T]]) -> T:
    """The first signal sets the event. A second has its usual effect."""
    stop = anyio.Event()

    async def listen() -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            await anext(signals)
        stop.set()

    async with background() as tasks:
        tasks.start_soon(listen)
        return await work(stop)
