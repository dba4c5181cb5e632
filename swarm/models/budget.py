"""One run's cap on dollars and tokens. A call's worst case is set aside before it is sent."""

from bisect import bisect_left
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio

from lean_project.errors import BadInput
from swarm.models.errors import BudgetSpent
from swarm.models.prices import Usage, cost
from swarm.models.spec import ModelSpec

DEFAULT_DOLLARS = 5.0
DEFAULT_TOKENS = 2_000_000
SHORTEST_REPLY = 512  # a call with less room than this would be paid for and cut off


@dataclass(eq=False)
class Reservation:
    most: Usage
    dollars: float


class Budget:
    def __init__(self, max_cost: float | None = None, max_tokens: int | None = None) -> None:
        self.max_cost = max_cost
        self.max_tokens = max_tokens
        self.dollars = 0.0
        self.tokens = 0
        self._held: set[Reservation] = set()
        self._released = anyio.Event()
        self._queue = anyio.Lock()

    @classmethod
    def for_models(cls, specs: Iterable[ModelSpec], max_cost: float | None, max_tokens: int | None) -> "Budget":
        """The user's caps, or a default one when there is none."""
        unpriced = [spec for spec in specs if cost(spec, Usage()) is None]
        if max_cost is not None and unpriced:
            raise _no_price(unpriced[0])
        if max_cost is None and max_tokens is None:
            return cls(max_tokens=DEFAULT_TOKENS) if unpriced else cls(max_cost=DEFAULT_DOLLARS)
        return cls(max_cost, max_tokens)

    def __str__(self) -> str:
        dollars = [] if self.max_cost is None else [f"${self.max_cost:g}"]
        tokens = [] if self.max_tokens is None else [f"{self.max_tokens:,} tokens"]
        return " and ".join(dollars + tokens) or "no limit"

    def charge(self, tokens: int, dollars: float | None) -> None:
        self.tokens += tokens
        self.dollars += dollars or 0.0

    @asynccontextmanager
    async def reserve(self, spec: ModelSpec, wanted: Usage) -> AsyncIterator[Usage]:
        """Wait until `wanted` fits. The last call that the budget allows is granted a shorter reply."""
        if self.max_cost is not None and cost(spec, wanted) is None:
            raise _no_price(spec)
        async with self._queue:  # or the caller that has just finished would always go first
            while self._held and not self._fits(spec, wanted):
                await self._released.wait()
        granted = wanted if self._fits(spec, wanted) else self._shortened(spec, wanted)
        reservation = Reservation(granted, cost(spec, granted) or 0.0)
        self._held.add(reservation)
        try:
            yield granted
        finally:
            self._held.remove(reservation)
            self._released.set()
            self._released = anyio.Event()

    def _shortened(self, spec: ModelSpec, wanted: Usage) -> Usage:
        too_long = bisect_left(
            range(wanted.output + 1), True, key=lambda n: not self._fits(spec, Usage(wanted.input, n))
        )
        if too_long <= min(SHORTEST_REPLY, wanted.output):
            raise BudgetSpent(f"what is left of the budget of {self} cannot pay for another call")
        return Usage(wanted.input, too_long - 1)

    def _fits(self, spec: ModelSpec, usage: Usage) -> bool:
        tokens = self.tokens + sum(held.most.tokens for held in self._held) + usage.tokens
        if self.max_tokens is not None and tokens > self.max_tokens:
            return False
        committed = self.dollars + sum(held.dollars for held in self._held)
        return self.max_cost is None or committed + (cost(spec, usage) or 0.0) <= self.max_cost


def _no_price(spec: ModelSpec) -> BadInput:
    return BadInput(
        f"the price of {spec.name} at {spec.host} is unknown, so --max-cost cannot be kept: "
        "give it with --price INPUT,OUTPUT (dollars for a million tokens), or use --max-tokens"
    )
