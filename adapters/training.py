"""All that an evolver can see and do. The test tasks are not here, and of validation there are only scores."""

import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Protocol

import anyio

from adapters import edits as editing
from adapters.adapter import Adapter
from adapters.checks import check_candidate
from adapters.edits import AREAS, Area, Edit, area_of
from adapters.errors import AdapterError, InfrastructureError
from adapters.history import Status
from adapters.ledger import Ledger
from adapters.logbook import Logbook
from adapters.paired import Pair, pairs
from adapters.rollouts import ATTEMPTS, Runner
from adapters.tasks import Domain, Rollout, Task
from adapters.teaching import Brief, Lesson, Teacher
from adapters.tools import ToolRunner

RECENT = 16


class Evolver(Protocol):
    async def evolve(self, training: "Training") -> None:
        """Call `training.keep` on each version that the method accepts. The last one goes to the gate."""


class Training:
    def __init__(
        self,
        start: Adapter,
        tasks: Sequence[Task],
        validation: Sequence[Task],
        *,
        domain: Domain,
        teacher: Teacher,
        runner: Runner,
        ledger: Ledger,
        logbook: Logbook,
        tools: ToolRunner | None,
        seed: int,
        blind: bool,
    ) -> None:
        self.start = self.current = start
        self.tasks = tuple(tasks)
        self.chance = random.Random(seed)  # the only source of randomness that a resumed run repeats
        self.repeatable = domain.repeatable
        self.lessons: list[Lesson] = []
        self.validated: set[str] = set()
        self.answers: dict[str, float] = {}
        self._validation, self._allowed = validation, {task.id: task for task in tasks}
        self._domain, self._teacher, self._runner, self._ledger = domain, teacher, runner, ledger
        self._logbook, self._tools, self._blind = logbook, tools, blind
        self._asked = 0
        self._scores: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._made: dict[str, Sequence[Edit]] = {}

    def sample(self, size: int) -> list[Task]:
        return self.chance.sample(self.tasks, min(size, len(self.tasks)))

    def batches(self, size: int, shuffled: bool = False) -> Iterator[Sequence[Task]]:
        tasks = self.sample(len(self.tasks)) if shuffled else self.tasks
        return (tasks[first : first + size] for first in range(0, len(tasks), size))

    async def run(self, adapter: Adapter, tasks: Sequence[Task], repeats: int = 1) -> list[Rollout]:
        """Rollouts on training tasks, with the judge's verdicts unless the user hid them."""
        rollouts = await self._run(adapter, tasks, repeats)
        return [rollout.blind() for rollout in rollouts] if self._blind else rollouts

    async def answer(self, adapter: Adapter, tasks: Sequence[Task]) -> list[Rollout]:
        """Like `run`, for a stream: the first answer to each task is the one that counts."""
        for rollout in await self._run(adapter, tasks, 1):
            self.answers.setdefault(rollout.task.id, rollout.score)
        return await self.run(adapter, tasks)

    async def compare(self, before: Adapter, after: Adapter, tasks: Sequence[Task], repeats: int = 1) -> list[Pair]:
        return pairs(await self.run(before, tasks, repeats), await self.run(after, tasks, repeats))

    async def validate(self, adapter: Adapter) -> list[float]:
        """Scores on validation. Each adapter measured here raises the bar at the gate."""
        if adapter != self.start:
            self.validated.add(adapter.digest)
        return [rollout.score for rollout in await self._measure(adapter, self._validation)]

    async def ask(
        self,
        adapter: Adapter,
        evidence: Sequence[Rollout],
        aim: str,
        count: int = 1,
        areas: Sequence[Area] = AREAS,
        notes: str = "",
        lessons: Sequence[Lesson] | None = None,
        teacher: Teacher | None = None,
    ) -> list[Edit]:
        """At most `count` edits from the teacher, within `areas`. By default it is told of all that was tried."""
        self._asked += 1
        key, seed = f"teacher {self._asked}", self.chance.getrandbits(32)
        if key not in self._ledger.entries:
            self._ledger.admit(f"before {key}")
            told = tuple(self.lessons if lessons is None else lessons)
            brief = Brief(adapter, evidence, aim, count, areas, told, notes, seed, self._ledger.meter(), self._trial)
            self._ledger.remember(key, edits=tuple(await self._propose(brief, teacher or self._teacher)))
        offered = self._ledger.entries[key].edits
        fitting = [edit for edit in offered if edit.changes and all(area_of(path) in areas for path in edit.paths)]
        return fitting[:count]

    async def once(self, key: str, make: Callable[[], Awaitable[str]]) -> str:
        """For dear work of a method's own, which a resumed run must not do again."""
        if key not in self._ledger.entries:
            self._ledger.remember(key, text=await make())
        return self._ledger.entries[key].text

    def say(self, text: str) -> None:
        self._logbook.say(text)

    async def apply(
        self, parent: Adapter, edits: Sequence[Edit], rule: Callable[[Adapter], None] | None = None
    ) -> Adapter:
        """The parent with each of the edits that is valid. `rule` adds a check, and raises AdapterError."""
        adapter, applied = parent, []
        for edit in edits:
            try:
                candidate = editing.apply(adapter, [edit])
                await self.check(adapter, candidate)
                if rule:
                    rule(candidate)
            except AdapterError as error:
                self.lessons.append(Lesson(edit, False, f"invalid: {error}"))
                self._logbook.note(parent, "invalid", f"{edit.title}: {error}")
                continue
            if candidate != adapter:
                adapter = candidate
                applied.append(edit)
        if adapter != parent:
            self._made[adapter.digest] = applied
            self._logbook.history.add(adapter, parent, "; ".join(edit.title for edit in applied))
        return adapter

    async def check(self, parent: Adapter, candidate: Adapter) -> None:
        check_candidate(parent, candidate)
        self._domain.check(candidate)
        for tool in set(candidate.tools) - set(parent.tools):
            if self._tools is None:
                raise AdapterError("tools cannot be learned here: there is nothing to confine them")
            await self._tools.test(tool)

    def keep(self, adapter: Adapter, evidence: str) -> None:
        """The method's own rule accepts this version. It goes to the gate unless another is kept later."""
        if adapter != self.current:
            if self.current == self.start:
                self._logbook.note(self.start, "start", "before the first change", self._measured(self.start))
            self.current = adapter
            self._record(adapter, "kept", evidence)

    def drop(self, adapter: Adapter, evidence: str) -> None:
        self._record(adapter, "dropped", evidence)

    def _record(self, adapter: Adapter, status: Status, evidence: str) -> None:
        self.lessons += [Lesson(edit, status == "kept", evidence) for edit in self._made.pop(adapter.digest, ())]
        self._logbook.history.add(adapter, self.start, evidence)
        self._logbook.note(adapter, status, evidence, self._measured(adapter))

    def _measured(self, adapter: Adapter) -> list[float]:
        """For the learning curve: a stream's latest answers, or else all that was measured of this version."""
        return list(self.answers.values())[-RECENT:] or list(self._scores[adapter.digest].values())

    async def _run(self, adapter: Adapter, tasks: Sequence[Task], repeats: int) -> list[Rollout]:
        if stranger := next((task for task in tasks if task.id not in self._allowed), None):
            raise ValueError(f"{stranger.id} is not a training task")
        await anyio.lowlevel.checkpoint()
        own = [self._allowed[task.id] for task in tasks]
        rounds = range(1 if self.repeatable else repeats)
        return [rollout for repeat in rounds for rollout in await self._measure(adapter, own, repeat)]

    async def _measure(self, adapter: Adapter, tasks: Sequence[Task], repeat: int = 0) -> list[Rollout]:
        rollouts = await self._runner.run(adapter, tasks, repeat)
        self._scores[adapter.digest].update((rollout.task.id, rollout.score) for rollout in rollouts)
        return rollouts

    async def _trial(self, adapter: Adapter, tasks: Sequence[Task]) -> list[Rollout]:
        return [rollout.blind() for rollout in await self._run(adapter, tasks, 1)]

    async def _propose(self, brief: Brief, teacher: Teacher) -> list[Edit]:
        for _ in range(ATTEMPTS - 1):
            try:
                return await teacher.propose(brief)
            except InfrastructureError as error:
                self._logbook.say(f"asking the teacher again: {error}")
        return await teacher.propose(brief)
