"""Where every worker and agent acts on one file's plan. Nothing gets into the plan that Lean has not accepted."""

import itertools
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from lean_project.definitions import HelperDefinition
from lean_project.document import DEFAULT_HEARTBEATS, Document, Helper, Hole
from lean_project.messages import Attempt, Goal
from lemma_store import events
from lemma_store.events import Event
from swarm.plan import Case, Circular, Node, Plan, Route
from swarm.script import Scripts
from swarm.tactic import Tactic, premise_name

if TYPE_CHECKING:
    from swarm.retrieval.access import Retrieval
    from swarm.reuse.shelf import Shelf
    from swarm.run import Run

# A heartbeat limit stops nearly everything. This is for what allocates nothing, and is loose enough for a busy machine.
BASE_SECONDS = 5
SECONDS_PER_HEARTBEAT = 0.001


@dataclass(frozen=True)
class Premise:
    """An item for a tactic's list, such as `← rev_append`, with its node if it is a helper."""

    text: str
    lemma: Node | None = None


@dataclass(frozen=True)
class Result:
    attempt: Attempt
    route: Route | None = None


Source = Callable[[Node], Awaitable[Sequence[Premise]]]


class Board:
    def __init__(self, run: "Run", path: str, document: Document) -> None:
        self.run = run
        self.document = document
        self.plan = Plan(path, self.emit)
        self.lemmas: list[Node] = []
        self.listeners: list[Callable[[Event], None]] = []
        self.sources: dict[str, Source] = {}  # fill the list slots of steps, such as {lemmas}
        self.knowledge = 0  # rises when a source has something new, so that steps are tried again
        self.refused: set[Hole] = set()  # whose proofs did not survive being put in the file
        self.on_waiting: Callable[[Callable[[], bool]], None] = lambda goes_on: None  # a move waits for its turn
        self._holes: dict[Hole, list[Node]] = {}
        self._cases: dict[tuple[int, str, int], Node] = {}
        self._stated: dict[tuple[int, str], Node] = {}
        self._names: set[str] = set()

    @cached_property
    def shelf(self) -> "Shelf":
        from swarm.reuse.shelf import Shelf

        return Shelf(self)

    @cached_property
    def retrieval(self) -> "Retrieval":
        from swarm.retrieval.access import Retrieval

        return Retrieval(self)

    def emit(self, event: Event) -> None:
        if isinstance(event, events.Proved) and self.plan.nodes[event.node].kind != "case":
            event.proof = Scripts().of(self.plan.nodes[event.node])
        self.run.record(event)
        for listener in self.listeners:
            listener(event)

    def nodes_of(self, hole: Hole) -> list[Node]:
        if hole not in self._holes:
            nodes = [Node(next(self.run.ids), "hole", goal.key, goal, hole, hole.name) for goal in hole.gap.goals]
            self._holes[hole] = nodes
            for node in nodes:
                self.plan.add(node, "")
        return self._holes[hole]

    def lemmas_for(self, node: Node) -> list[Node]:
        """The helpers whose names mean something where the node is."""
        return [lemma for lemma in self.lemmas if _is_visible(lemma, node.hole)]

    async def propose(self, statement: str, *, near: Node, name: str, by: str) -> Node:
        """The node of a closed statement, new or merged with an equal one. Raises `BadStatement`.

        Nobody searches for its proof until a route needs it or the coordinator is asked to favour it.
        """
        asked = (near.hole.command.start, statement)
        if asked not in self._stated:
            helper = await self.document.state(self.nodes_of(near.hole)[0].goal, name, statement)
            equal = next((lemma for lemma in self.lemmas_for(near) if lemma.key == helper.goal.key), None)
            self._stated[asked] = equal or self._add_lemma(helper, near.hole, by)
        return self._stated[asked]

    async def define(self, name: str, source: str, *, near: Node, by: str) -> bool:
        """Add a helper definition, or merge it with an equal one. False if its name is taken. Raises `BadStatement`."""
        is_new = name not in self.document.definitions.by_name
        is_defined = await self.document.define(near.hole, name, source) is not None
        if is_new and is_defined:
            self.emit(events.Defined(self.plan.file, near.hole.name, name, source, by))
        return is_defined

    def definitions_for(self, near: Node, *texts: str) -> list[HelperDefinition]:
        return self.document.definitions.needed(texts, near.hole.command)

    async def attempt(
        self,
        node: Node,
        tactic: Tactic | str,
        *,
        by: str,
        step: str = "",
        group: str = "",
        lemmas: Sequence[Node] = (),
        heartbeats: int = DEFAULT_HEARTBEATS // 2,
        closes: bool = False,
        explain: bool = False,
        cost: float = 0,
        origin: str | None = None,
    ) -> Result:
        """Run a script on the node. If Lean accepts it, it becomes a route whose children are the goals that it leaves,
        its `sorry`s, and those of `lemmas` that it needs.
        """
        tactic = Tactic.of(tactic) if isinstance(tactic, str) else tactic
        if not explain and (step, str(tactic)) in node.futile:
            return Result(Attempt("failed", 0, "it failed before the run was resumed"))
        started = time.monotonic()
        attempt = await self.try_out(node.goal, tactic, lemmas, heartbeats, closes=closes, explain=explain, offers=True)
        tactic, attempt = await self._without_idle_lemmas(node.goal, tactic, attempt, lemmas, heartbeats, closes)
        if attempt.outcome == "split" and any(goal.text == node.goal.text for goal in attempt.goals):
            attempt = Attempt("failed", attempt.heartbeats, "the goal is unchanged")
        node.tried[step] = node.tried.get(step, 0) + 1
        seconds, traits = time.monotonic() - started, node.goal.traits
        self.emit(
            events.Attempted(
                node.id, by, step, str(tactic), attempt.outcome, seconds, attempt.heartbeats, attempt.error, traits
            )
        )
        if not attempt.succeeded or not node.is_open:
            return Result(attempt)
        route = Route(next(self.run.ids), node, tactic, by, step, cost=cost, heartbeats=attempt.heartbeats)
        route.constants, route.idle = attempt.constants, attempt.idle
        route.lemmas = [lemma for lemma in lemmas if lemma.name in (*attempt.cited, *attempt.used)]
        self._add_children(route, attempt, (*node.history, group or step))
        if same := next((r for r in node.routes if r.is_alive and _same_needs(r, route)), None):
            return Result(attempt, same)
        node.origin = origin
        try:
            self.plan.link(route)
        except Circular:
            return Result(Attempt("failed", attempt.heartbeats, "that would make the goal rest on itself"))
        return Result(attempt, route)

    async def try_out(
        self,
        goal: Goal,
        tactic: Tactic | str,
        lemmas: Sequence[Node] = (),
        heartbeats: int = DEFAULT_HEARTBEATS // 2,
        *,
        closes: bool = False,
        explain: bool = False,
        offers: bool = False,
    ) -> Attempt:
        """Run a script and leave the plan as it is."""
        helpers = [lemma.helper for lemma in lemmas if lemma.helper]
        seconds = BASE_SECONDS + heartbeats * SECONDS_PER_HEARTBEAT
        return await self.document.run(
            goal,
            str(tactic),
            helpers=helpers,
            heartbeats=heartbeats,
            seconds=seconds,
            closes=closes,
            explain=explain,
            offers=offers,
        )

    async def refute(self, node: Node, script: str, *, counterexample: str, by: str, explain: bool = False) -> Attempt:
        """Mark the node refuted if the script proves `¬ ∀ …` of its closed statement, resting on no `sorry`."""
        attempt = await self.try_out(await self.document.negate(node.goal), script, closes=True, explain=explain)
        if attempt.outcome == "split" or attempt.leans or attempt.used:
            return Attempt("failed", attempt.heartbeats, "a refutation may not rest on a `sorry`")
        if attempt.outcome == "closed":
            node.refutation = script
            self.plan.refute(node, counterexample, by)
        return attempt

    async def _without_idle_lemmas(
        self, goal: Goal, tactic: Tactic, attempt: Attempt, lemmas: Sequence[Node], heartbeats: int, closes: bool
    ) -> tuple[Tactic, Attempt]:
        """So that the route does not wait for them. If the script has to run again, other idle premises go too."""
        idle = [item for item in tactic.premises if premise_name(item) in set(attempt.cited) - set(attempt.used)]
        options = [tactic.without([*idle, *attempt.idle])] if attempt.outcome == "closed" else []
        for option in dict.fromkeys([*options, tactic.without(idle)]) if idle else ():
            leaner = await self.try_out(goal, option, lemmas, heartbeats, closes=closes, offers=True)
            attempt.heartbeats = leaner.heartbeats = leaner.heartbeats + attempt.heartbeats
            if leaner.outcome in (attempt.outcome, "closed") or (option not in options and not attempt.used):
                return option, leaner
        return tactic, attempt

    def _add_lemma(self, helper: Helper, hole: Hole, by: str) -> Node:
        options = itertools.chain([helper.name], (f"{helper.name}_{number}" for number in itertools.count(2)))
        name = next(name for name in options if name not in self._names)
        self._names.add(name)
        self.lemmas.append(
            Node(next(self.run.ids), "lemma", helper.goal.key, helper.goal, hole, name, helper.named(name))
        )
        return self.plan.add(self.lemmas[-1], by)

    def _add_children(self, route: Route, attempt: Attempt, history: tuple[str, ...]) -> None:
        hole, inherited = route.parent.hole, tuple(dict.fromkeys([*route.parent.inherited, *route.lemmas]))

        def case(goal: Goal) -> Case:
            key = (hole.command.start, goal.text, goal.digest)
            if key not in self._cases:
                node = Node(next(self.run.ids), "case", f"{goal.digest:x}", goal, hole, goal.tag, history=history)
                node.inherited = inherited
                self._cases[key] = self.plan.add(node, route.by)
            return Case(self._cases[key], goal)

        route.cases = [case(goal) for goal in attempt.goals]
        route.gaps = [(gap, [case(goal) for goal in gap.goals]) for gap in attempt.gaps]
        for start in attempt.leans:
            holes = [other for other in self.document.holes if other.command.start == start]
            route.leans += [node for other in holes for node in self.nodes_of(other)]
            route.is_unfounded |= not holes or any(other.gap.obstacle or other.command.has_errors for other in holes)


def _same_needs(route: Route, other: Route) -> bool:
    return route.children == other.children and route.is_unfounded == other.is_unfounded


def _is_visible(lemma: Node, hole: Hole) -> bool:
    home, here = lemma.hole.command, hole.command
    return home.start <= here.start and here.namespace[: len(home.namespace)] == home.namespace
