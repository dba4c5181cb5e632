"""The two stages that both methods share: imitating an expert, and updates by GRPO."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import msgspec
from msgspec.structs import replace

from adapters.adapter import LORA, Adapter
from adapters.edits import Edit
from adapters.errors import AdapterError
from adapters.policy import experience
from adapters.policy.card import Player, card_edit, played_by
from adapters.policy.reward import advantages, curiosity, reward
from adapters.policy.school import School
from adapters.policy.settings import PolicySettings
from adapters.policy.step import Choice, Step
from adapters.policy.turns import harness_calls
from adapters.records import replace_file
from adapters.tasks import Rollout, Task
from adapters.training import Training

LOG = f"{LORA}/training.json"


class Update(msgspec.Struct):
    """The rollouts that one update learned from."""

    solved: float
    reward: float
    curiosity: float
    harness_calls: list[int]  # in each episode
    experience: experience.Tally
    weights: str = ""  # after it


class Log(msgspec.Struct):
    format: int = 1
    demonstrations: int = 0
    supervised: str = ""  # the weights after imitation
    updates: list[Update] = []


@dataclass
class Course:
    training: Training
    school: School
    settings: PolicySettings
    log: Log = field(default_factory=Log)

    def __post_init__(self) -> None:
        self.card = self.school.card
        self.school.weights.adopt(self.card.weights, self.school.origin)
        self._reference = self.card.weights
        self._batches = self._endless_batches()

    def played_by(self, player: Player, adapter: Adapter | None = None) -> Adapter:
        return played_by(adapter or self.training.current, self.card, player)

    def next_batch(self) -> Sequence[Task]:
        return next(self._batches)

    async def sample(self, tasks: Sequence[Task], adapter: Adapter | None = None) -> list[Rollout]:
        return await self.training.run(self.played_by("sampled", adapter), tasks, self.settings.group)

    async def imitate(self) -> list[Rollout]:
        """Does nothing for a policy that is already trained. Gives the expert's successes."""
        settings = self.settings
        if self.card.weights or not settings.sft_epochs:
            return []
        rollouts = await self.training.run(self.played_by("expert"), self.training.tasks)
        shown = [rollout for rollout in rollouts if not rollout.failed and rollout.trace.turns]
        if not (choices := _choices(shown, [1.0] * len(shown))):
            raise AdapterError("the expert solved no training task: give easier tasks, more skills or more work")
        self.training.say(f"imitating {len(choices)} actions from {len(shown)} of {len(rollouts)} tasks")
        step = Step("", "", choices, settings.sft_rate, settings.sft_epochs, settings.batch, 0)
        await self._learn("imitation", step, f"imitated the expert on {len(shown)} tasks")
        self._reference = self.log.supervised = self.card.weights
        self.log.demonstrations = len(shown)
        self.save_log()
        return shown

    async def reinforce(self, tasks: Sequence[Task]) -> list[Rollout]:
        settings, number = self.settings, len(self.log.updates) + 1
        rollouts, weight = await self.sample(tasks), curiosity(number - 1, settings.horizon)
        rollouts = [rollout for group in groups(rollouts) for rollout in group]
        rewards = [
            [reward(not r.failed, r.trace.turns, self.card.actions, weight) for r in g] for g in groups(rollouts)
        ]
        calls = [harness_calls(rollout.trace.turns) for rollout in rollouts]
        bank = experience.Tally(experience.size(self.training.current))
        update = Update(pass_rate(rollouts), fmean(map(fmean, rewards)), weight, calls, bank)
        evidence = f"update {number}: {update.solved:.0%} solved, {fmean(calls):.2f} harness calls an episode"
        parent = self.card.weights
        if choices := _choices(rollouts, [advantage for group in rewards for advantage in advantages(group)]):
            rate, epochs = settings.rate, settings.epochs
            step = Step(parent, self._reference, choices, rate, epochs, settings.batch, number, True, settings.kl)
            await self._learn(f"update {number}", step, evidence)
        else:
            self.training.say(f"{evidence}; no task's rollouts differ in reward")
        if parent not in (self._reference, self.card.weights):
            self.school.weights.discard(parent)
        update.weights = self.card.weights
        self.log.updates.append(update)
        self.save_log()
        return rollouts

    async def change(self, edits: Sequence[Edit], evidence: str) -> None:
        self.training.keep(await self.training.apply(self.training.current, edits), evidence)

    def save_log(self) -> None:
        replace_file(self.school.weights.folder / LOG, msgspec.json.encode(self.log))

    async def _learn(self, key: str, step: Step, evidence: str) -> None:
        self.card = replace(self.card, weights=await self.training.once(key, lambda: self.school.learn(step)))
        await self.change([card_edit(key, self.card)], evidence)

    def _endless_batches(self) -> Iterator[Sequence[Task]]:
        while True:
            yield from self.training.batches(self.settings.tasks, shuffled=True)


def groups(rollouts: Sequence[Rollout]) -> list[list[Rollout]]:
    by_task: dict[str, list[Rollout]] = {}
    for rollout in rollouts:
        by_task.setdefault(rollout.task.id, []).append(rollout)
    return list(by_task.values())


def pass_rate(rollouts: Sequence[Rollout]) -> float:
    return fmean(not rollout.failed for rollout in rollouts)


def _choices(rollouts: Sequence[Rollout], gains: Sequence[float]) -> tuple[Choice, ...]:
    return tuple(
        Choice(turn.question, turn.action, gain)
        for rollout, gain in zip(rollouts, gains, strict=True)
        for turn in rollout.trace.turns
        if gain and len(turn.question.offers) > 1
    )
