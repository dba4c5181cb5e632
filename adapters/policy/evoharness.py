"""EvoHarness-RL: imitation, then cost-aware GRPO, with Experience consolidated between batches."""

from collections.abc import Sequence

from adapters.methods.registry import Count
from adapters.policy import experience
from adapters.policy.course import Course
from adapters.policy.settings import Amount, PolicySettings
from adapters.tasks import Rollout


class EvoHarness(PolicySettings, frozen=True):
    updates: Amount
    capacity: Amount
    edits: Count
    aim: str

    async def teach(self, course: Course) -> None:
        if shown := await course.imitate():
            await self._consolidate(course, shown)
        for _ in range(self.updates):
            rollouts = await course.reinforce(course.next_batch())
            course.log.updates[-1].experience = await self._consolidate(course, rollouts)
            course.save_log()

    async def _consolidate(self, course: Course, rollouts: Sequence[Rollout]) -> experience.Tally:
        training = course.training
        if not self.capacity:
            return experience.Tally(experience.size(training.current))
        edit, tally = experience.consolidate(training.current, rollouts, self.capacity)
        counts = f"{tally.added} added, {tally.updated} updated, {tally.merged} merged, {tally.deleted} deleted"
        await course.change([edit], f"Experience has {tally.size} entries: {counts}")
        revisions = await training.ask(training.current, rollouts, self.aim, self.edits, ["memory"])
        await course.change(revisions, "the teacher revised Experience")
        return tally
