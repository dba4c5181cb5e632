"""What a policy method works with: the model, which is loaded only when it is needed, and the folder of its weights."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from adapters.budget import Meter
from adapters.policy.card import Card
from adapters.policy.step import Step
from adapters.policy.weights import Weights

if TYPE_CHECKING:
    from adapters.policy.learner import Learner
    from adapters.policy.network import Network


class School:
    def __init__(self, card: Card, weights: Weights, origin: Weights, seed: int) -> None:
        self.card = card  # of the policy that training starts from
        self.weights, self.origin = weights, origin
        self._seed = seed
        self._network: Network | None = None
        self._learner: Learner | None = None
        self._loading = threading.Lock()

    async def network(self) -> "Network":
        return self._network or await anyio.to_thread.run_sync(self._load)

    async def learn(self, step: Step) -> str:
        from adapters.policy.learner import Learner

        self._learner = self._learner or Learner(await self.network())
        return await anyio.to_thread.run_sync(self._learner.learn, step, self.weights)

    async def write(self, weights: Path | None, most_tokens: int, system: str, prompt: str, meter: Meter) -> str:
        return await anyio.to_thread.run_sync((await self.network()).write, weights, system, prompt, most_tokens)

    def _load(self) -> "Network":
        from adapters.policy.network import Network

        with self._loading:
            self._network = self._network or Network(self.card, self._seed)
            return self._network
