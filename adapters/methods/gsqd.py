"""Gated Semantic Quality-Diversity: an archive of elites, one for each place changed and cause of failure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from adapters import gate, paired
from adapters.adapter import Adapter
from adapters.edits import Area, Edit
from adapters.methods.registry import Count, Method
from adapters.tasks import Rollout
from adapters.training import Training

Cell = tuple[Area | None, str]


@dataclass(frozen=True)
class Elite:
    adapter: Adapter
    edits: Sequence[Edit]
    merit: tuple[float, int]  # score, then less effort
    evidence: str = ""


@dataclass
class Archive:
    cells: dict[Cell, Elite] = field(default_factory=dict)

    def offer(self, elite: Elite) -> None:
        cell = (elite.edits[0].area, " ".join(elite.edits[0].why.lower().split()))
        if cell not in self.cells or elite.merit > self.cells[cell].merit:
            self.cells[cell] = elite

    @property
    def champion(self) -> Elite:
        return max(self.cells.values(), key=lambda elite: elite.merit)

    def __str__(self) -> str:
        return "\n".join(f"Elite in {area} for `{why}`: {e.edits[0].title}" for (area, why), e in self.cells.items())


class Gsqd(Method, frozen=True):
    rounds: Count
    patience: Count
    patches: Count
    repeats: Count
    screen: Count
    z: float
    explore: float
    aim: str

    async def evolve(self, training: Training) -> None:
        archive, idle = Archive(), 0
        for _ in range(self.rounds):
            champion = training.current
            others = [elite.adapter for elite in archive.cells.values() if elite.adapter != champion]
            exploring = others and training.chance.random() < self.explore
            await self._round(training, archive, training.chance.choice(others) if exploring else champion)
            idle = idle + (not exploring) if training.current == champion else 0
            if idle >= self.patience:
                return

    async def _round(self, training: Training, archive: Archive, parent: Adapter) -> None:
        evidence = await training.run(parent, training.tasks, self.repeats)
        promising: list[Edit] = []
        for patch in await training.ask(parent, evidence, self.aim, self.patches, notes=str(archive)):
            child = await self._try(training, archive, parent, [patch], promising)
            if child and child != training.current:  # it helped an elite, so it may help the champion
                await self._try(training, archive, training.current, [patch], [])
            parent = child or parent
        if len(promising) > 1:  # gains too small to show alone may show together
            await self._try(training, archive, training.current, promising, [])

    async def _try(
        self, training: Training, archive: Archive, parent: Adapter, edits: Sequence[Edit], promising: list[Edit]
    ) -> Adapter | None:
        child = await training.apply(parent, edits)
        if child == parent:
            return None
        if not await self._passes_screen(training, parent, child):
            training.drop(child, "no gain on a first sample")
            return None
        pairs = await training.compare(parent, child, training.tasks, self.repeats)
        gains = paired.score_gains(pairs)
        z = max(paired.z_score(gains), paired.z_score(paired.savings(pairs)) if gate.cheaper(pairs) else 0)
        evidence = f"{sum(gains):+.3g} of {len(gains)} training tasks, z = {z:.1f}"
        if not gate.fired(child.changes_from(parent), pairs):
            training.drop(child, "it never fired")
        elif family := gate.regressed(pairs):
            training.drop(child, f"{family} regressed")
        elif z < self.z:
            training.drop(child, evidence)
            promising += edits if sum(gains) > 0 else []
        else:
            archive.offer(Elite(child, edits, _merit([after for _, after in pairs]), evidence))
            if archive.champion.adapter != child:
                training.drop(child, f"{evidence}; not the champion")
            training.keep(archive.champion.adapter, archive.champion.evidence)
            return child
        return None

    async def _passes_screen(self, training: Training, parent: Adapter, child: Adapter) -> bool:
        """Most patches do nothing, and a few failures and successes are enough to see that."""
        known = await training.run(parent, training.sample(len(training.tasks)))
        size = max(self.screen, len(known) // 3)
        failed = [rollout.task for rollout in known if rollout.failed][:size]
        solved = [rollout.task for rollout in known if not rollout.failed][: size // 2]
        pairs = await training.compare(parent, child, failed + solved)
        return any(gain > 0 for gain in paired.score_gains(pairs)) or gate.cheaper(pairs)


def _merit(rollouts: Sequence[Rollout]) -> tuple[float, int]:
    return paired.mean_score(rollouts), -sum(rollout.cost.effort for rollout in rollouts if not rollout.failed)
