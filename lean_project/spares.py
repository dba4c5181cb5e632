"""Processes that one file has finished with. Starting them again would cost a small file more than its search does."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Protocol, TypeVar

import anyio


class Closable(Protocol):
    async def close(self) -> None: ...


T = TypeVar("T", bound=Closable)


class Spares:
    """A role never has more of them than there were files open at once."""

    def __init__(self) -> None:
        self._idle: defaultdict[str, list[tuple[Hashable, Closable]]] = defaultdict(list)

    async def take(self, role: str, key: Hashable, kind: type[T]) -> T | None:
        """One that was left with the same key. If there is none, the oldest makes room for the caller's own."""
        idle = self._idle[role]
        for kept_for, spare in idle:
            if kept_for == key and isinstance(spare, kind):
                idle.remove((kept_for, spare))
                return spare
        if idle:
            with anyio.CancelScope(shield=True):
                await idle.pop(0)[1].close()
        return None

    def leave(self, role: str, key: Hashable, spare: Closable) -> None:
        self._idle[role].append((key, spare))

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            while self._idle:
                for _, spare in self._idle.popitem()[1]:
                    await spare.close()
