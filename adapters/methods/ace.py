"""ACE: a playbook of bullets that only grows, each with a stable id and counts of help and harm."""

from dataclasses import dataclass
from functools import partial
from statistics import fmean

from adapters.adapter import Adapter
from adapters.edits import Area, Edit, write
from adapters.errors import AdapterError
from adapters.methods.registry import Count, Method
from adapters.tasks import Rollout
from adapters.training import Training

PLAYBOOK = "memory/playbook.md"
AREAS: list[Area] = ["instructions", "skills", "memory"]


@dataclass
class Bullet:
    number: int
    edit: Edit
    helpful: int = 0
    harmful: int = 0

    def __str__(self) -> str:
        return (
            f"[b{self.number:04}] helpful={self.helpful} harmful={self.harmful} :: {' '.join(self.edit.title.split())}"
        )


def _only_adds(parent: Adapter, candidate: Adapter) -> None:
    for path, text in candidate.changes_from(parent).items():
        if path == PLAYBOOK or text is None or not text.startswith(parent.files.get(path, "").rstrip()):
            raise AdapterError(f"the curator may only add, and this changes {path}")


class Ace(Method, frozen=True):
    epochs: Count
    retries: Count
    bullets: Count
    aim: str

    async def evolve(self, training: Training) -> None:
        inherited = training.start.files.get(PLAYBOOK, "").splitlines()
        bullets: list[Bullet] = []
        best = (-1.0, training.start)
        for _ in range(self.epochs):
            for task in training.tasks:
                adapter = training.current
                [rollout] = await training.answer(adapter, [task])
                for bullet in bullets:
                    if not bullet.edit.paths.isdisjoint(rollout.trace.used):
                        bullet.helpful += not rollout.failed
                        bullet.harmful += rollout.failed
                for edit in await self._reflect(training, rollout):
                    if (grown := await training.apply(adapter, [edit], partial(_only_adds, adapter))) != adapter:
                        adapter = grown
                        bullets.append(Bullet(len(inherited) + len(bullets) + 1, edit))
                if bullets:
                    index = write("count the bullets", PLAYBOOK, "\n".join([*inherited, *map(str, bullets)]))
                    training.keep(await training.apply(adapter, [index]), f"{len(bullets)} bullets")
            if self.epochs > 1:
                best = max(
                    best, (fmean(await training.validate(training.current)), training.current), key=lambda b: b[0]
                )
        if self.epochs > 1:
            training.keep(best[1], f"the best epoch on validation, {best[0]:.0%}")

    async def _reflect(self, training: Training, rollout: Rollout) -> list[Edit]:
        """A failure is tried again under each reflection, until one works."""
        adapter, edits = training.current, list[Edit]()
        for _ in range(self.retries if rollout.failed else 1):
            edits = await training.ask(adapter, [rollout], self.aim, self.bullets, AREAS)
            if not rollout.failed or (trial := await training.apply(adapter, edits)) == adapter:
                break
            [rollout] = await training.run(trial, [rollout.task])
            if not rollout.failed:
                break
            training.drop(trial, "the retry failed too")
        return edits
