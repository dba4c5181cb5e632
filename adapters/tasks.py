"""What a domain gives the trainer: tasks, an actor that attempts them and a judge that scores the attempts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import msgspec

from adapters.adapter import Adapter
from adapters.budget import Cost, Meter
from adapters.policy.turns import Turn


class Task(msgspec.Struct, frozen=True):
    id: str
    family: str
    input: str
    fingerprint: str  # equal for duplicates
    reference: str = ""  # for the judge alone
    sources: tuple[str, ...] = ()


class Move(msgspec.Struct, frozen=True, omit_defaults=True):
    """One thing that the actor tried, or `count` failures of a kind."""

    action: str
    outcome: Literal["failed", "cut off", "advanced", "finished"]
    detail: str = ""
    source: str = ""  # the adapter's file that called for it
    traits: tuple[str, ...] = ()  # of the situation
    work: int = 0
    count: int = 1
    useful: bool = False  # part of the final answer
    after: int | None = None  # the useful move that this one continues, by position


class Detour(msgspec.Struct, frozen=True, array_like=True):
    """All the work that went into `action` and what followed from it, in a situation that `instead` resolved."""

    action: str
    instead: str
    traits: tuple[str, ...]
    work: int


class Trace(msgspec.Struct, frozen=True):
    output: str
    finished: bool  # by the actor's own account, which needs no judge
    moves: tuple[Move, ...] = ()
    errors: tuple[str, ...] = ()
    used: tuple[str, ...] = ()  # the adapter's files that took part
    detours: tuple[Detour, ...] = ()
    turns: tuple[Turn, ...] = ()  # when the actor is a policy


class Judgement(msgspec.Struct, frozen=True):
    score: float  # from 0 to 1
    feedback: str = ""


class Rollout(msgspec.Struct, frozen=True):
    task: Task
    trace: Trace
    score: float
    feedback: str
    cost: Cost
    judged: bool = True

    @property
    def failed(self) -> bool:
        return self.score < 1 if self.judged else not self.trace.finished

    def blind(self) -> "Rollout":
        """Without anything that the judge said."""
        return msgspec.structs.replace(self, score=0.0, feedback="", judged=False)


class TaskSource(Protocol):
    async def tasks(self) -> list[Task]: ...


class Actor(Protocol):
    async def act(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        """Charge the meter as you go, keep nothing between calls, and raise InfrastructureError for no result."""


class Judge(Protocol):
    async def judge(self, task: Task, trace: Trace) -> Judgement: ...


@dataclass(frozen=True)
class Domain:
    actor: Actor
    judge: Judge
    check: Callable[[Adapter], None] = lambda adapter: None  # raises AdapterError for what the actor could not run
    repeatable: bool = False  # a second rollout would give the same result, so none is made
