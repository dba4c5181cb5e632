"""HarnessAdapt-RL: teachers evolve the harness from the policy's rollouts, GRPO goes on under it, and so again."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Literal

from adapters.edits import Area, Edit
from adapters.methods.registry import Count
from adapters.model_teacher import ModelTeacher
from adapters.policy.course import Course, groups, pass_rate
from adapters.policy.settings import Amount, PolicySettings
from adapters.tasks import Rollout


class HarnessAdapt(PolicySettings, frozen=True):
    rounds: Count
    updates: Amount
    changes: Amount
    teacher: Literal["given", "policy"]
    evidence: Literal["failures", "strong"]
    reply_tokens: Count
    skills: str
    tools: str
    distil: str

    async def teach(self, course: Course) -> None:
        await course.imitate()
        for _ in range(self.rounds):
            batches = [course.next_batch() for _ in range(max(self.updates, 1))]
            if self.changes:
                await self._evolve(course, await course.sample(batches[0]))
            for batch in batches[: self.updates]:
                await course.reinforce(batch)

    async def _evolve(self, course: Course, rollouts: Sequence[Rollout]) -> None:
        training, tasks = course.training, [group[0].task for group in groups(rollouts)]
        skills = self.distil if self.evidence == "strong" else self.skills
        aims: dict[Area, str] = {"skills": skills, "tools": self.tools}
        for area, aim in aims.items():
            for edit in await self._ask(course, rollouts, aim, area):
                if (candidate := await training.apply(training.current, [edit])) == training.current:
                    continue
                trial = await course.sample(tasks, candidate)
                before, after = rates(rollouts), rates(trial)
                told = f"pass rate {before[0]:.0%} to {after[0]:.0%}, trainable {before[1]:.0%} to {after[1]:.0%}"
                if improves(before, after):
                    training.keep(candidate, told)
                    rollouts = trial
                else:
                    training.drop(candidate, told)

    async def _ask(self, course: Course, rollouts: Sequence[Rollout], aim: str, area: Area) -> list[Edit]:
        teacher = None
        if self.teacher == "policy":
            weights = course.card.weights and course.school.weights.folder / course.card.weights
            teacher = ModelTeacher(partial(course.school.write, weights or None, self.reply_tokens))
        shown = await self._shown(course, rollouts)
        if not shown:
            return []
        # A teacher's own experiments are played by the expert, so that a skill which the policy never picks is seen.
        return await course.training.ask(course.played_by("expert"), shown, aim, self.changes, [area], teacher=teacher)

    async def _shown(self, course: Course, rollouts: Sequence[Rollout]) -> Sequence[Rollout]:
        if self.evidence == "strong":
            solved = groups([rollout for rollout in rollouts if not rollout.failed])
            least = [min(len(rollout.trace.turns) for rollout in group) for group in solved]
            return [r for group, n in zip(solved, least, strict=True) for r in group if len(r.trace.turns) == n]
        if self.teacher == "policy":
            return [group[0] for group in groups(rollouts) if not pass_rate(group)]
        # Beside each failure, how the expert did it: what the policy already solves says nothing of its flaws.
        failed = [rollout for rollout in rollouts if rollout.failed]
        solutions = await course.training.run(course.played_by("expert"), [rollout.task for rollout in failed])
        return [*failed, *(rollout for rollout in solutions if not rollout.failed)]


def rates(rollouts: Sequence[Rollout]) -> tuple[float, float]:
    """The shares of rollouts that pass, and of tasks on which some do: those that can be trained on, or need not be."""
    return pass_rate(rollouts), fmean(pass_rate(group) > 0 for group in groups(rollouts))


def improves(before: tuple[float, float], after: tuple[float, float]) -> bool:
    return after != before and all(new >= old for old, new in zip(before, after, strict=True))
