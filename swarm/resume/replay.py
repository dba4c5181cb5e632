"""Builds a file's plan again from a journal. The journal only suggests: Lean checks every step afresh."""

import re
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import anyio

from lean_project.document import DEFAULT_HEARTBEATS, BadStatement
from lean_project.tasks import background
from lemma_store import events
from swarm.board import Board
from swarm.plan import Node, Route
from swarm.resume.past import PastFile, PastGoal, PastLemma, PastRoute
from swarm.tactic import Tactic
from swarm.workers.steps import steps_of


async def replay(board: Board, past: PastFile, roots: Sequence[Node], seconds: float) -> float:
    """Gives the time that it took, which the search is not charged for.

    Proofs take as long as they need, even when the run is stopped. The routes that had led to none get `seconds`.
    """
    started = time.monotonic()

    def recall_failures(node: Node) -> None:
        if goal := past.goals.get(node.goal.text):
            node.futile = goal.failures[board.document.source.digest]

    def notice(event: events.Event) -> None:
        if isinstance(event, events.NodeAdded):  # the search too may come upon a goal of the past
            recall_failures(board.plan.nodes[event.node])

    for root in roots:
        recall_failures(root)
    board.listeners.append(notice)

    async def end_on_stop() -> None:
        await board.run.stop.wait()
        tasks.cancel_scope.cancel()

    work = _Replay(board, past, roots)
    await work.proofs()
    async with background() as tasks:
        tasks.start_soon(end_on_stop)
        with anyio.move_on_after(seconds):
            await work.other_routes()
    return time.monotonic() - started


class _Replay:
    def __init__(self, board: Board, past: PastFile, roots: Sequence[Node]) -> None:
        self._board = board
        self._past = past
        self._roots = roots
        self._steps = {entry.name: entry for entry in steps_of(board.run.adapter)}
        self._seen: set[Node] = set()
        self._unproved: deque[tuple[Node, PastGoal]] = deque()

    async def proofs(self) -> None:
        homes = {root.name: root for root in reversed(self._roots)}
        for each in self._past.definitions if self._roots else ():
            with suppress(BadStatement):  # the file no longer has what it speaks of
                await self._board.define(each.name, each.source, near=homes.get(each.hole, self._roots[0]), by=each.by)
        for lemma in self._past.settled_lemmas if self._roots else ():
            if node := await self._state(lemma, homes.get(lemma.hole, self._roots[0])):
                await self._visit(node)
        for root in self._roots:
            await self._visit(root)

    async def other_routes(self) -> None:
        while self._unproved:
            node, goal = self._unproved.popleft()
            for route in goal.routes:
                if self._board.plan.is_wanted(node):
                    await self._follow(node, route)

    async def _visit(self, node: Node) -> None:
        if node in self._seen or not (goal := self._past.goals.get(node.goal.text)):
            return
        self._seen.add(node)
        if (refuted := goal.refuted) and node.is_open:
            await self._board.refute(node, refuted.script, counterexample=refuted.counterexample, by=refuted.by)
        for route, origin in goal.proofs.items():
            if node.is_open:
                await self._follow(node, route, origin)
        if node.is_open:
            self._unproved.append((node, goal))

    async def _follow(self, node: Node, past: PastRoute, origin: str | None = None) -> None:
        lemmas = {lemma.name: stated for lemma in past.lemmas if (stated := await self._state(lemma, node))}
        # An old name may now be that of a helper which was written into the file.
        for tactic in dict.fromkeys((past.tactic, _renamed(past.tactic, lemmas))):
            if route := await self._attempt(node, past, tactic, list(lemmas.values()), origin):
                for child in route.children:
                    await self._visit(child)
                return

    async def _attempt(
        self, node: Node, past: PastRoute, tactic: Tactic, lemmas: list[Node], origin: str | None
    ) -> Route | None:
        entry = self._steps.get(past.step)
        node.futile.discard((past.step, str(tactic)))
        result = await self._board.attempt(
            node,
            tactic,
            by=past.by,
            step=past.step,
            group=entry.group if entry else "",
            lemmas=lemmas,
            heartbeats=DEFAULT_HEARTBEATS,
            cost=past.cost,
            origin=origin,
        )
        if entry and result.route and not result.route.leans and not result.route.is_unfounded:
            result.route.supersedes = entry.step.supersedes
        return result.route

    async def _state(self, lemma: PastLemma, near: Node) -> Node | None:
        try:
            return await self._board.propose(lemma.signature, near=near, name=lemma.name, by=lemma.by)
        except BadStatement:
            return None  # the file no longer has what it speaks of


def _renamed(tactic: Tactic, lemmas: dict[str, Node]) -> Tactic:
    def text(old: str) -> str:
        return re.sub(r"[\w']+", lambda word: lemmas[word[0]].name if word[0] in lemmas else word[0], old)

    return Tactic(tuple(text(part) if isinstance(part, str) else tuple(map(text, part)) for part in tactic.parts))
