"""GEPA, by its own library: reflective edits, with parents drawn from a Pareto front over validation tasks."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from statistics import fmean
from typing import Any, TypeVar

import anyio
from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

from adapters.adapter import Adapter
from adapters.edits import AREAS
from adapters.methods.registry import Count, Method
from adapters.tasks import Rollout, Task
from adapters.training import Training

T = TypeVar("T")
_KEY = "adapter"  # the library's candidates are dictionaries of text; ours hold a digest


class Gepa(Method, frozen=True):
    iterations: Count
    minibatch: Count
    aim: str

    async def evolve(self, training: Training) -> None:
        bridge: Any = _Bridge(training, self)
        validation = list(range(len(await training.validate(training.start))))
        await anyio.to_thread.run_sync(
            lambda: optimize(
                seed_candidate={_KEY: training.start.digest},
                trainset=list[Any](training.tasks),
                valset=validation,
                adapter=bridge,
                reflection_minibatch_size=self.minibatch,
                stop_callbacks=bridge.should_stop,
                logger=bridge,
                seed=training.chance.getrandbits(32),
            )
        )
        if bridge.failure:
            raise bridge.failure


class _Bridge:
    """The library's side, which runs in a thread. It knows validation tasks only by number."""

    def __init__(self, training: Training, settings: Gepa) -> None:
        self.failure: BaseException | None = None
        self._training, self._settings = training, settings
        self._adapters = {training.start.digest: training.start}
        self._best, self._turn, self._iterations = -1.0, 0, 0
        self._unjudged: Adapter | None = None

    def should_stop(self, _: object) -> bool:
        if self._unjudged and not self.failure:
            anyio.from_thread.run_sync(self._training.drop, self._unjudged, "no better on its minibatch")
        self._unjudged = None
        self._iterations += 1
        return self.failure is not None or self._iterations > self._settings.iterations

    def log(self, message: str) -> None:
        """The trainer keeps its own record."""

    def evaluate(self, batch: list[Any], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        adapter = self._adapters[candidate[_KEY]]
        if not isinstance(batch[0], Task):
            scores = self._call(lambda: self._validate(adapter))
            return EvaluationBatch([None] * len(batch), [scores[number] for number in batch])
        rollouts = self._call(lambda: self._training.run(adapter, batch))
        return EvaluationBatch([None] * len(batch), [rollout.score for rollout in rollouts], rollouts)

    def make_reflective_dataset(self, candidate: object, batch: Any, components: object) -> dict[str, Any]:
        return {_KEY: [{"rollout": rollout} for rollout in batch.trajectories]}

    def propose_new_texts(self, candidate: dict[str, str], dataset: Mapping[str, Any], _: object) -> dict[str, str]:
        evidence = [record["rollout"] for record in dataset[_KEY]]
        return {_KEY: self._call(lambda: self._reflect(self._adapters[candidate[_KEY]], evidence)).digest}

    async def _reflect(self, parent: Adapter, evidence: Sequence[Rollout]) -> Adapter:
        """One area in turn, passing over those where the teacher has nothing to offer."""
        for _ in AREAS:
            area, self._turn = AREAS[self._turn % len(AREAS)], self._turn + 1
            edits = await self._training.ask(parent, evidence, self._settings.aim, areas=[area])
            if (child := await self._training.apply(parent, edits)) != parent:
                self._unjudged = self._adapters[child.digest] = child
                return child
        return parent

    async def _validate(self, adapter: Adapter) -> list[float]:
        scores = await self._training.validate(adapter)
        self._unjudged = None
        if fmean(scores) > self._best:
            self._best = fmean(scores)
            self._training.keep(adapter, f"the best on validation, {self._best:.0%}")
        else:
            self._training.drop(adapter, f"{fmean(scores):.0%} on validation; it stays in the pool")
        return scores

    def _call(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The library swallows what a proposal raises, so a failure is kept here and ends the search."""
        if self.failure:
            raise self.failure
        try:
            return anyio.from_thread.run(work)
        except BaseException as failure:
            self.failure = failure
            raise
