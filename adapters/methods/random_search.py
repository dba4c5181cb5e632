"""The baseline: the teacher is shown no evidence, and whatever happens to help is kept."""

from adapters.methods.cortex import keep_net_gain
from adapters.methods.registry import Count, Method
from adapters.training import Training


class RandomSearch(Method, frozen=True):
    rounds: Count
    sample: Count
    aim: str

    async def evolve(self, training: Training) -> None:
        tasks = training.sample(self.sample)
        for _ in range(self.rounds):
            for edit in await training.ask(training.current, [], self.aim, lessons=()):
                await keep_net_gain(training, edit, tasks)
