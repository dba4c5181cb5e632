"""Harness²: for each task, two variants of the initial adapter are tried and composed. It never sees a verdict."""

from collections.abc import Sequence
from typing import Literal

from adapters import gate
from adapters.edits import Area, Edit
from adapters.methods.registry import Count, Method
from adapters.tasks import Rollout
from adapters.teaching import Lesson
from adapters.training import Training

Label = Literal["helpful", "harmful", "inert", "confounded"]


def label(edit: Edit, before: Rollout, after: Rollout) -> Label:
    """From the two traces alone."""
    if not gate.fired(edit.paths, [(before, after)]):
        return "inert"
    if before.trace.finished != after.trace.finished:
        return "helpful" if after.trace.finished else "harmful"
    if after.trace.finished and len(before.trace.errors) != len(after.trace.errors):
        return "helpful" if len(after.trace.errors) < len(before.trace.errors) else "harmful"
    return "confounded"


class HarnessSquared(Method, frozen=True):
    library: Count
    procedure: str
    knowledge: str

    async def evolve(self, training: Training) -> None:
        start = training.start
        library: list[Lesson] = []
        editors: list[tuple[str, list[Area]]] = [
            (self.procedure, ["instructions", "coordination"]),
            (self.knowledge, ["skills", "memory", "tools"]),
        ]
        for task in training.tasks:
            first = (await training.run(start, [task]))[0].blind()
            tried = [await self._variant(training, first, aim, areas, library) for aim, areas in editors]
            labelled = [found for found in tried if found]
            supported = [edit for edit, mark in labelled if mark in ("helpful", "confounded")]
            await training.answer(await training.apply(start, supported), [task])
            lessons = [
                Lesson(edit, mark == "helpful", mark) for edit, mark in labelled if mark in ("helpful", "harmful")
            ]
            library += lessons
            adopted = [lesson.edit for lesson in lessons if lesson.kept]
            training.keep(await training.apply(training.current, adopted), "helpful by its traces")

    async def _variant(
        self, training: Training, first: Rollout, aim: str, areas: Sequence[Area], library: Sequence[Lesson]
    ) -> tuple[Edit, Label] | None:
        lessons = list(library[-self.library :])
        for _ in range(2):  # an invalid proposal gets one retry
            edits = await training.ask(training.start, [first], aim, areas=areas, lessons=lessons)
            if not edits:
                return None
            if (variant := await training.apply(training.start, edits)) != training.start:
                return edits[0], label(edits[0], first, (await training.run(variant, [first.task]))[0].blind())
            lessons += training.lessons[-1:]
        return None
