"""Runs an adapter on tasks in parallel. No rollout is paid for twice, and no failure of the machinery is scored."""

import hashlib
from collections.abc import Callable, Sequence

import anyio
import msgspec

from adapters.adapter import Adapter
from adapters.budget import BudgetSpent, Cost
from adapters.errors import AdapterError, InfrastructureError
from adapters.ledger import Ledger
from adapters.tasks import Domain, Rollout, Task

ATTEMPTS = 3


class Runner:
    def __init__(
        self, domain: Domain, ledger: Ledger, seed: int, workers: int, on_rollout: Callable[[], None] = lambda: None
    ) -> None:
        self._domain, self._ledger, self._seed = domain, ledger, seed
        self._workers, self._on_rollout = workers, on_rollout

    async def run(self, adapter: Adapter, tasks: Sequence[Task], repeat: int = 0) -> list[Rollout]:
        """In the order of `tasks`. Another `repeat` is an independent sample."""
        repeat = 0 if self._domain.repeatable else repeat
        keys = [f"{adapter.digest[:24]} {repeat} {task.id}" for task in tasks]
        missing = {key: task for key, task in zip(keys, tasks, strict=True) if key not in self._ledger.entries}
        if missing:
            self._ledger.admit(hashlib.sha256("\n".join(keys).encode()).hexdigest())
            await self._run_all(adapter, missing, repeat)
        return [rollout for key in keys if (rollout := self._ledger.entries[key].rollout)]

    async def _run_all(self, adapter: Adapter, missing: dict[str, Task], repeat: int) -> None:
        queue = iter(missing.items())
        stops: list[Exception] = []

        async def work() -> None:
            for key, task in queue:
                if stops:
                    return
                try:
                    self._ledger.remember(key, await self._rollout(adapter, task, repeat))
                except (BudgetSpent, InfrastructureError, AdapterError) as stop:
                    stops.append(stop)  # raised once the rollouts under way, which are paid for, have ended
                self._on_rollout()

        async with anyio.create_task_group() as group:
            for _ in range(min(self._workers, len(missing))):
                group.start_soon(work)
        if stops:
            raise stops[0]

    async def _rollout(self, adapter: Adapter, task: Task, repeat: int) -> Rollout:
        shown = msgspec.structs.replace(task, reference="")
        for attempt in range(1, ATTEMPTS + 1):
            meter = self._ledger.meter()
            meter.check()
            try:
                trace = await self._domain.actor.act(adapter, shown, self._seed + 1009 * repeat, meter)
                judgement = await self._domain.judge.judge(task, trace)
                break
            except InfrastructureError as error:
                if attempt == ATTEMPTS:
                    message = f"{task.id} failed {ATTEMPTS} times, and was not scored: {error}"
                    raise InfrastructureError(message) from error
        meter.charge(Cost(rollouts=1))
        return Rollout(shown, trace, judgement.score, judgement.feedback, meter.total)
