"""Methods side by side: the same splits, budget and seeds, scored on families that none of them saw."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from adapters import paired
from adapters.adapter import Adapter
from adapters.budget import Budget, BudgetSpent, Cost
from adapters.errors import AdapterError
from adapters.ledger import Ledger
from adapters.methods.registry import load_method
from adapters.paired import Gain, Pair
from adapters.report import Report, Settings
from adapters.rollouts import Runner
from adapters.splits import Splits, divide, related
from adapters.tasks import Rollout, Task
from adapters.trainer import Trainer

BASELINE = "random"


class Standing(msgspec.Struct, frozen=True):
    method: str
    accepted: int  # trainings that passed the gate
    trainings: int
    gains: dict[str, Gain]
    spent: Cost  # by all its trainings together
    seconds: float


@dataclass(frozen=True)
class Comparison:
    """Each training has a folder of its own under `out`, so an interrupted comparison resumes."""

    trainer: Trainer
    start: Adapter
    settings: Settings
    methods: Sequence[str]
    seeds: Sequence[int]
    out: Path

    def __post_init__(self) -> None:
        for method in self.methods:
            load_method(method, self.settings.options)

    async def on_unseen_families(self, split: Callable[[int], Splits]) -> list[Standing]:
        splits = {seed: split(seed) for seed in self.seeds}
        if not all(made.test for made in splits.values()):
            raise AdapterError("a comparison needs test tasks")
        scores: dict[str, list[Rollout]] = {}
        before = [r for seed in self.seeds for r in await self._score(self.start, splits[seed].test, seed)]
        standings = []
        for method in dict.fromkeys([BASELINE, *self.methods]):
            reports, scores[method] = [], []
            for seed in self.seeds:
                adapter, report = await self._train(method, seed, self.start, splits[seed], "")
                reports.append(report)
                scores[method] += await self._score(adapter, splits[seed].test, seed)
            gains = {"over the start": paired.pairs(before, scores[method])}
            if method != BASELINE:
                gains["over random search"] = paired.pairs(scores[BASELINE], scores[method])
            standings.append(_standing(method, reports, gains))
        return standings

    async def continually(self, tasks: Sequence[Task], earlier: Sequence[Task] = ()) -> list[Standing]:
        """Train on the earlier tasks or else half of the families (A), then on all. Test on A and on B after each."""
        standings = []
        for method in self.methods:
            reports: list[Report] = []
            gains: dict[str, list[Pair]] = {}
            for seed in self.seeds:
                old, new = _halves(tasks, earlier, seed)
                both = Splits(old.train + new.train, old.validation + new.validation, keep=old.train)
                first, one = await self._train(method, seed, self.start, Splits(old.train, old.validation), "-first")
                second, two = await self._train(method, seed, first, both, "-second")
                reports += [one, two]
                for name, before, after, test in (
                    ("first, on A", self.start, first, old.test),
                    ("transfer to B", self.start, first, new.test),
                    ("second, on B", first, second, new.test),
                    ("second, on A (forgetting)", first, second, old.test),
                ):
                    found = paired.pairs(await self._score(before, test, seed), await self._score(after, test, seed))
                    gains.setdefault(name, []).extend(found)
            standings.append(_standing(method, reports, gains))
        return standings

    async def _train(
        self, method: str, seed: int, start: Adapter, splits: Splits, stage: str
    ) -> tuple[Adapter, Report]:
        if self.trainer.watcher:
            self.trainer.watcher.said(f"training {method}{stage}, seed {seed}")
        settings = msgspec.structs.replace(self.settings, method=method, seed=seed)
        return await self.trainer.train(start, splits, settings, self.out / f"{method}-{seed}{stage}")

    async def _score(self, adapter: Adapter, tasks: Sequence[Task], seed: int) -> list[Rollout]:
        conditions = msgspec.json.encode([adapter.digest, tasks, seed, self.settings.domain])
        name = f"{hashlib.sha256(conditions).hexdigest()[:24]}.jsonl"
        budget = Budget(tokens=self.settings.budget.tokens, dollars=self.settings.budget.dollars)
        runner = Runner(self.trainer.domain, Ledger(self.out / ".scores" / name, budget), seed, self.trainer.workers)
        try:
            return await runner.run(adapter, tasks)
        except BudgetSpent as spent:
            raise AdapterError(f"the comparison was not finished: {spent}") from spent


def _halves(tasks: Sequence[Task], earlier: Sequence[Task], seed: int) -> list[Splits]:
    families, seen = related(tasks, by_family=True), {task.fingerprint for task in earlier}
    if len(families) < 2 and not earlier:
        raise AdapterError("the continual protocol needs at least two families")
    later = [task for task in tasks if task.fingerprint not in seen]
    halves = []
    for half in (earlier, later) if earlier else divide(tasks, families, [0.5], seed):
        if len(groups := related(half, by_family=False)) < 3:
            raise AdapterError("the continual protocol needs at least three different tasks in each half")
        train, validation, test = map(tuple, divide(half, groups, [0.3, 0.3], seed))
        halves.append(Splits(train, validation, test))
    return halves


def _standing(method: str, reports: Sequence[Report], gains: dict[str, list[Pair]]) -> Standing:
    return Standing(
        method,
        sum(report.decision.accepted for report in reports),
        len(reports),
        {name: paired.gain(pairs) for name, pairs in gains.items()},
        sum((report.spent for report in reports), Cost()),
        sum(report.seconds for report in reports),
    )
