"""SkillOpt: a few ranked edits a step, fewer as training goes on, each step gated on validation."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from adapters import paired
from adapters.adapter import INSTRUCTIONS, Adapter
from adapters.edits import Change, Edit
from adapters.errors import AdapterError
from adapters.methods.registry import Count, Method
from adapters.tasks import Rollout
from adapters.teaching import Lesson
from adapters.training import Training

BEGIN, END = "<!-- guidance -->", "<!-- end of guidance -->"


def guidance(adapter: Adapter) -> str:
    """The protected block, marks included."""
    first, last = adapter.instructions.find(BEGIN), adapter.instructions.rfind(END)
    return adapter.instructions[first : last + len(END)] if 0 <= first < last else ""


class SkillOpt(Method, frozen=True):
    epochs: Count
    batch: Count
    group: Count
    first_edits: Count
    last_edits: Count
    comparison: Count
    on_failures: str
    on_successes: str
    on_epoch: str

    async def evolve(self, training: Training) -> None:
        steps, step, notes = self.epochs * math.ceil(len(training.tasks) / self.batch), 0, ""
        for epoch in range(self.epochs):
            before, lessons_before = training.current, len(training.lessons)
            for batch in training.batches(self.batch, shuffled=True):
                rollouts = await training.run(training.current, batch)
                ranked = await self._analyse(training, rollouts, training.lessons[lessons_before:], notes)
                await self._step(training, ranked[: self.edit_limit(step, steps)])
                step += 1
            if epoch > 0:
                notes = await self._end_epoch(training, before)

    def edit_limit(self, step: int, steps: int) -> int:
        cosine = (1 + math.cos(math.pi * step / max(steps - 1, 1))) / 2
        return round(self.last_edits + (self.first_edits - self.last_edits) * cosine)

    async def _analyse(
        self, training: Training, rollouts: Sequence[Rollout], lessons: Sequence[Lesson], notes: str
    ) -> list[Edit]:
        """Merged, and ranked by how many groups asked for each; failures come first among equals."""
        votes: Counter[Edit] = Counter()
        for aim, failed in ((self.on_failures, True), (self.on_successes, False)):
            alike = [rollout for rollout in rollouts if rollout.failed == failed]
            for first in range(0, len(alike), self.group):
                group = alike[first : first + self.group]
                votes.update(await training.ask(training.current, group, aim, 2, notes=notes, lessons=lessons))
        return [edit for edit, _ in votes.most_common()]

    async def _step(self, training: Training, edits: Sequence[Edit]) -> None:
        def protect(candidate: Adapter) -> None:
            if guidance(candidate) != guidance(training.current):
                raise AdapterError("only the end of an epoch may change the guidance block")

        await _keep_if_better(training, await training.apply(training.current, edits, protect))

    async def _end_epoch(self, training: Training, before: Adapter) -> str:
        """Rewrites the guidance, and returns the notes that only the teacher reads."""
        current = training.current
        pairs = await training.compare(before, current, training.sample(self.comparison))
        evidence = [rollout for side in zip(*pairs, strict=True) for rollout in side]
        for edit in await training.ask(current, evidence, self.on_epoch, areas=["instructions"]):
            block = "\n".join([BEGIN, *(change.text for change in edit.changes), END])
            change = Change("replace" if guidance(current) else "append", INSTRUCTIONS, block, guidance(current))
            await _keep_if_better(training, await training.apply(current, [Edit(edit.title, (change,))]))
        gains = paired.score_gains(pairs)
        return f"Last epoch won {sum(g > 0 for g in gains)} and lost {sum(g < 0 for g in gains)} of {len(gains)} tasks."


async def _keep_if_better(training: Training, candidate: Adapter) -> None:
    if candidate != training.current:
        old, new = fmean(await training.validate(training.current)), fmean(await training.validate(candidate))
        (training.keep if new > old else training.drop)(candidate, f"{old:.0%} to {new:.0%} on validation")
