"""Scores adapters outside any training."""

from collections.abc import Sequence

from adapters.adapter import Adapter
from adapters.budget import Budget, BudgetSpent
from adapters.errors import AdapterError
from adapters.ledger import Ledger
from adapters.rollouts import Runner
from adapters.tasks import Domain, Rollout, Task


async def evaluate(
    domain: Domain, adapters: Sequence[Adapter], tasks: Sequence[Task], seed: int, workers: int, budget: Budget
) -> list[list[Rollout]]:
    for adapter in adapters:
        domain.check(adapter)
    runner = Runner(domain, Ledger(None, budget), seed, workers)
    try:
        return [await runner.run(adapter, tasks) for adapter in adapters]
    except BudgetSpent as spent:
        raise AdapterError(f"the evaluation was not finished: {spent}") from spent
