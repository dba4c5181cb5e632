"""Scores adapters outside any training."""

from collections.abc import Sequence

from adapters.adapter import Adapter
from adapters.budget import Budget
from adapters.ledger import Ledger
from adapters.rollouts import Runner
from adapters.tasks import Domain, Rollout, Task


async def evaluate(domain: Domain, adapter: Adapter, tasks: Sequence[Task], seed: int, workers: int) -> list[Rollout]:
    domain.check(adapter)
    return await Runner(domain, Ledger(None, Budget()), seed, workers).run(adapter, tasks)
