"""Tests a document's goals, and conjectures lemmas for them."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar, cast

import anyio

from lean_project.document import Document
from lean_project.messages import Goal
from lean_project.server import Lost, Refused
from lean_project.spares import Spares
from swarm.lab.connection import Connection, LabStopped
from swarm.lab.export import Export
from swarm.lab.messages import (
    Advice,
    Advise,
    Explore,
    FindInvariant,
    FindModel,
    Generalise,
    Invariant,
    Law,
    Load,
    Manner,
    Model,
    Proposal,
    Request,
    Sift,
    SmtProblem,
    Start,
    Test,
    Tested,
    Use,
)
from swarm.lab.policy import LabPolicy

T = TypeVar("T")
MOST_LOADED = 1_000  # goals; past it the lab starts afresh, so that a long search does not fill memory


@dataclass(frozen=True)
class Conjecture:
    """A statement that survived testing, as Lean text for the scope of the goal that it was made for."""

    name: str
    statement: str
    use: Use


class Lab:
    """A goal that cannot be exported, and a request that kills the lab's process, both come to nothing."""

    def __init__(
        self, document: Document, policy: LabPolicy, seed: int, report: Callable[[str], None], connection: Connection
    ) -> None:
        self._document = document
        self._start = Start(policy, seed)
        self._report = report
        self._connection = connection
        self.on_waiting: Callable[[Callable[[], bool]], None] = lambda goes_on: None  # for the process
        self._is_started = False
        self._lives = policy.restarts + 1
        self._turn = anyio.Lock()
        self._known: list[str] = []
        self._wires: dict[str, str] = {}
        self._loaded: dict[str, bool] = {}  # whether each goal could be
        self._texts: dict[tuple[str, str], str | None] = {}

    async def test(self, goal: Goal, tests: int = 300, largest: int = 6) -> Tested:
        """Look for a counterexample. Lean has not checked it; see `swarm.workers.refuter`."""
        return await self._ask(goal, [], lambda: Test(goal.id, tests, largest), Tested) or Tested()

    async def explore(self, goal: Goal, context: Sequence[Goal] = (), avoid: Sequence[Goal] = ()) -> list[Conjecture]:
        """Lemmas that rewrite the goal, over its functions and those of `context`, and no instance of `avoid`."""
        return await self._conjectures(Explore, goal, context, avoid)

    async def generalise(
        self, goal: Goal, context: Sequence[Goal] = (), avoid: Sequence[Goal] = ()
    ) -> list[Conjecture]:
        """Facts that each imply the goal, and the rewrite rules that meet their hypotheses."""
        return await self._conjectures(Generalise, goal, context, avoid)

    async def invariant(self, goal: Goal, loop: int, manner: Manner) -> Invariant | None:
        """The guesses of `Swarm.Loop` that make an invariant of the goal's loop. May raise `Lost` or `Refused`."""
        async with self._session() as is_alive:
            if is_alive:
                probe = await self._document.query(goal, "loop_probe", {"known": self._known, "loop": loop}, Export)
                await self._send("probe", probe)
                return await self._connection.ask(FindInvariant("probe", manner), optional(Invariant))
        return None

    async def model(self, goal: Goal) -> Model | None:
        """Measures under which the goal's functions are arithmetic."""
        return await self._ask(goal, [], lambda: FindModel(goal.id), optional(Model))

    async def contents(self, goal: Goal, measures: Sequence[str]) -> list[Law]:
        """What the goal's functions do to the elements of their arguments. May raise `Lost` or `Refused`."""
        chosen = []
        async with self._session() as is_alive:
            params = {"known": self._known, "measures": measures}
            for probe in await self._document.query(goal, "contents_probe", params, list[Export]) if is_alive else ():
                await self._send("probe", probe)
                chosen.append(await self._connection.ask(Sift("probe"), list[tuple[int, int]]))
        if not any(chosen):
            return []
        return await self._document.query(goal, "contents_laws", {"measures": measures, "chosen": chosen}, list[Law])

    async def advise(self, goal: Goal, steps: int) -> Advice | None:
        """The instances of its hypotheses from which the goal follows. May raise `Lost` or `Refused`."""
        problem = await self._document.query(goal, "smt_problem", None, SmtProblem)
        async with self._session() as is_alive:
            return await self._connection.ask(Advise(problem, steps), optional(Advice)) if is_alive else None
        return None

    async def _conjectures(
        self, kind: type[Explore | Generalise], goal: Goal, context: Sequence[Goal], avoid: Sequence[Goal]
    ) -> list[Conjecture]:
        def request() -> Request:
            usable = [[other.id for other in goals if self._loaded[other.id]] for goals in (context, avoid)]
            return kind(goal.id, *usable)

        proposals = await self._ask(goal, [*context, *avoid], request, list[Proposal]) or []
        scope = context[0].id if context else goal.id
        if new := [proposal for proposal in proposals if (scope, proposal.key) not in self._texts]:
            wires = {name: self._wires[name] for proposal in new for name in proposal.mentions}
            params = {"wires": wires, "statements": [proposal.statement for proposal in new]}
            try:
                texts = await self._document.query(goal, "render_statements", params, list[str | None])
            except (Lost, Refused):
                return []
            self._texts |= {(scope, proposal.key): text for proposal, text in zip(new, texts, strict=True)}
        return [Conjecture(p.name, text, p.use) for p in proposals if (text := self._texts[scope, p.key])]

    async def _ask(
        self, subject: Goal, others: Sequence[Goal], request: Callable[[], Request], reply: type[T]
    ) -> T | None:
        async with self._session() as is_alive:
            for goal in (subject, *others) if is_alive else ():
                if goal.id not in self._loaded:
                    await self._load(goal)
            if is_alive and self._loaded[subject.id]:
                return await self._connection.ask(request(), reply)
        return None

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[bool]:
        """Sole use of the process, if there still is one."""
        is_waiting = self._turn.locked()
        if is_waiting:
            self.on_waiting(lambda: is_waiting and self._turn.locked())
        async with self._turn:
            is_waiting = False
            try:
                if self._lives and not self._connection.is_running:
                    self._is_started = False
                    await self._connection.start()
                if self._lives and (not self._is_started or len(self._loaded) > MOST_LOADED):
                    self._known, self._loaded, self._is_started = [], {}, True
                    await self._connection.tell(self._start)
                yield self._lives > 0
            except LabStopped as error:
                self._lives -= 1
                self._report(str(error) if self._lives else f"{error}\nNothing more is tested in this file.")

    async def _load(self, goal: Goal) -> None:
        try:
            export = await self._document.query(goal, "export_goal", {"known": self._known}, Export)
        except (Lost, Refused):
            self._loaded[goal.id] = False
            return
        await self._send(goal.id, export)
        self._loaded[goal.id] = True

    async def _send(self, name: str, export: Export) -> None:
        await self._connection.tell(Load(name, export))
        self._wires |= {sort.id: sort.wire for sort in export.sorts} | {s.id: s.wire for s in export.symbols}
        self._known += [sort.id for sort in export.sorts] + [function.id for function in export.functions]


def optional(kind: type[T]) -> type[T | None]:
    return cast(type[T | None], kind | None)


@asynccontextmanager
async def open_lab(
    document: Document,
    policy: LabPolicy,
    seed: int,
    report: Callable[[str], None],
    kind: type[Lab] = Lab,
    spares: Spares | None = None,
) -> AsyncIterator[Lab]:
    """Costs nothing until it is used."""
    kept = await spares.take("lab", policy.seconds, Connection) if spares else None
    connection = kept or Connection(policy.seconds)
    try:
        yield kind(document, policy, seed, report, connection)
    finally:
        if spares and await connection.settle():
            spares.leave("lab", policy.seconds, connection)
        else:
            await connection.close()
