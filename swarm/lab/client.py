"""Tests a document's goals, and conjectures lemmas for them."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

import anyio

from lean_project.document import Document
from lean_project.messages import Goal
from lean_project.server import Lost, Refused
from lean_project.spares import Spares
from swarm.lab.connection import Connection, LabStopped
from swarm.lab.export import Export
from swarm.lab.messages import Explore, Generalise, Load, Proposal, Request, Sift, Start, Test, Tested, Use
from swarm.lab.policy import LabPolicy

T = TypeVar("T")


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

    async def sift(self, goal: Goal) -> list[int]:
        """The positions of the conjuncts that survive testing, in a goal `a ∧ b ∧ … ∧ True`."""
        return await self._ask(goal, [], lambda: Sift(goal.id), list[int]) or []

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
        async with self._turn:
            if not self._lives:
                return None
            try:
                if not self._connection.is_running:
                    self._is_started = False
                    await self._connection.start()
                if not self._is_started:
                    self._known, self._loaded, self._is_started = [], {}, True
                    await self._connection.tell(self._start)
                for goal in (subject, *others):
                    if goal.id not in self._loaded:
                        await self._load(goal)
                if self._loaded[subject.id]:
                    return await self._connection.ask(request(), reply)
            except LabStopped as error:
                self._lives -= 1
                self._report(str(error) if self._lives else f"{error}\nNothing more is tested in this file.")
        return None

    async def _load(self, goal: Goal) -> None:
        try:
            export = await self._document.query(goal, "export_goal", {"known": self._known}, Export)
        except (Lost, Refused):
            self._loaded[goal.id] = False
            return
        await self._connection.tell(Load(goal.id, export))
        self._wires |= {sort.id: sort.wire for sort in export.sorts} | {s.id: s.wire for s in export.symbols}
        self._known += [sort.id for sort in export.sorts] + [function.id for function in export.functions]
        self._loaded[goal.id] = True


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
