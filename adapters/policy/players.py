"""Choosers of actions that need no knowledge of the domain."""

import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from adapters.policy.turns import Question

if TYPE_CHECKING:
    from adapters.policy.network import Network


@dataclass(frozen=True)
class RandomPlayer:
    chance: random.Random

    async def choose(self, question: Question) -> str:
        return self.chance.choice(question.offers)


@dataclass(frozen=True)
class NetworkPlayer:
    network: "Network"
    weights: Path | None
    chance: random.Random | None  # with none, it takes the likeliest action

    async def choose(self, question: Question) -> str:
        if len(question.offers) == 1:
            return question.offers[0]
        chances = await anyio.to_thread.run_sync(self.network.chances, self.weights, question)
        if self.chance is None:
            return max(chances, key=chances.__getitem__)
        return self.chance.choices(list(chances), list(map(math.exp, chances.values())))[0]
