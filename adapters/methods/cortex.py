"""Cortex: each new skill or rule has a trial, and stays only for a net gain."""

from collections.abc import Sequence

from adapters import paired
from adapters.edits import Edit
from adapters.methods.registry import Count, Method
from adapters.tasks import Task
from adapters.training import Training


async def keep_net_gain(training: Training, edit: Edit, tasks: Sequence[Task]) -> None:
    if (candidate := await training.apply(training.current, [edit])) != training.current:
        net = sum(paired.score_gains(await training.compare(training.current, candidate, tasks)))
        (training.keep if net > 0 else training.drop)(candidate, f"{net:+g} of {len(tasks)} training tasks")


class Cortex(Method, frozen=True):
    rounds: Count
    batch: Count
    trials: Count
    aim: str

    async def evolve(self, training: Training) -> None:
        for _ in range(self.rounds):
            tasks = training.sample(self.batch)
            rollouts = await training.run(training.current, tasks)
            for edit in await training.ask(training.current, rollouts, self.aim, self.trials):
                await keep_net_gain(training, edit, tasks)
