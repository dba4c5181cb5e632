"""A teacher turns evidence into edits. It is a language model, or a miner that a domain supplies."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import msgspec

from adapters.adapter import Adapter
from adapters.budget import Meter
from adapters.edits import Area, Edit
from adapters.tasks import Rollout, Task


class Lesson(msgspec.Struct, frozen=True):
    """An edit that was tried, and what came of it."""

    edit: Edit
    kept: bool
    outcome: str


@dataclass(frozen=True)
class Brief:
    adapter: Adapter
    evidence: Sequence[Rollout]  # of training tasks only
    aim: str  # the method's own instruction
    count: int  # the most edits wanted, best first
    areas: Sequence[Area]
    lessons: Sequence[Lesson]
    notes: str
    seed: int
    meter: Meter
    # Runs an experiment of the teacher's own on training tasks, from the same budget. The judge's verdicts are hidden.
    trial: Callable[[Adapter, Sequence[Task]], Awaitable[list[Rollout]]]


class Teacher(Protocol):
    async def propose(self, brief: Brief) -> list[Edit]:
        """Keep nothing between calls: after a resume, the earlier ones are not made again."""
