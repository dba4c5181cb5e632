"""A file that is open in a Lean server, and the work that can be done on its goals.

Every saved goal remembers the request that made it. So the server can forget goals, or die, and a caller never knows.
"""

import itertools
import time
import weakref
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

import anyio
import msgspec

from lean_project.definitions import HelperDefinition, HelperDefinitions, texts_in
from lean_project.lake import FileSetup
from lean_project.messages import Attempt, Broken, Command, Diagnostic, Elaborated, Gap, Goal, Opened, Stated
from lean_project.server import LeanServer, Lost, Refused
from lean_project.source import Source

DEFAULT_HEARTBEATS = 200_000  # Lean's own
MAX_SAVED_SPLITS = 2_000

T = TypeVar("T")
_NUMBERS = itertools.count()


@dataclass(frozen=True, eq=False)
class Hole:
    """A `sorry` of the file."""

    gap: Gap
    command: Command
    line: int

    @property
    def name(self) -> str:
        return self.gap.owner or self.command.name


@dataclass(frozen=True)
class Helper:
    """A lemma that scripts may cite by name, proved or not."""

    name: str
    signature: str
    goal: Goal
    preamble: str = ""

    def named(self, name: str) -> "Helper":
        return replace(self, name=name)


class BadStatement(Exception):
    """Lean's reason for refusing a helper's statement."""


@dataclass(eq=False)
class Recipe:
    """A request, kept so that its goals can be made again."""

    method: str
    params: dict[str, object]
    needs: Sequence[Goal] = ()
    made: list[str] = field(default_factory=list)
    generations: dict[LeanServer, int] = field(default_factory=dict)  # of the servers that have performed it
    remaking: dict[LeanServer, anyio.Lock] = field(default_factory=lambda: defaultdict(anyio.Lock))

    def is_saved_on(self, server: LeanServer) -> bool:
        return self.generations.get(server) == server.generation


class Dispatcher(Protocol):
    """Chooses among several servers that have a document open."""

    async def perform(self, recipe: Recipe, reply: type[T], seconds: float | None) -> T: ...


class Document:
    server: LeanServer  # the first that loaded it

    def __init__(self, setup: FileSetup, source: Source) -> None:
        self.dispatcher: Dispatcher | None = None
        self.setup = setup
        self.source = source
        self.commands: list[Command] = []
        self.holes: list[Hole] = []
        self.messages: list[Diagnostic] = []
        self.definitions = HelperDefinitions()
        self.began = 0.0  # when Lean was given the file, by `time.monotonic`
        self._number = next(_NUMBERS)
        text, setup_json = source.text.decode(), msgspec.Raw(setup.setup_json)
        self._opening = Recipe("open", {"text": text, "path": str(setup.path), "setup": setup_json})
        self._saves = (f"g{index}" for index in itertools.count())
        self._recipes: dict[str, Recipe] = {}
        self._splits: OrderedDict[Recipe, None] = OrderedDict()  # the last used comes last
        self._released: list[str] = []  # by the garbage collector, which may run at any moment

    @property
    def errors(self) -> list[Diagnostic]:
        return [message for message in self.messages if message.severity == "error"]

    async def load(self, server: LeanServer) -> str:
        """Elaborate the file there. Only the first server to open it says what its holes are."""
        began = time.monotonic()
        opened = await self.perform_on(server, self._opening, Opened, None)
        if not self.began:
            self.commands, self.messages = opened.commands, opened.messages
            self.holes = [Hole(gap, c, self.source.line_of(gap.start)) for c in self.commands for gap in c.gaps]
            self._remember(self._opening, [goal for hole in self.holes for goal in hole.gap.goals])
            if opened.status == "open":
                self.server, self.began = server, began
        return opened.status

    def close(self, server: LeanServer) -> None:
        server.notify("close", {"document": self._number})

    async def run(
        self,
        goal: Goal,
        tactic: str,
        *,
        helpers: Sequence[Helper] = (),
        heartbeats: int = DEFAULT_HEARTBEATS,
        seconds: float | None = None,
        closes: bool = False,
        explain: bool = False,
        offers: bool = True,
    ) -> Attempt:
        """Run a script, and have the kernel check what it built.

        With `closes`, goals that remain are a failure. With `explain`, a failure comes with Lean's errors. Without
        `offers`, the goals that it leaves have no traits, lists or choices, which saves time.
        """
        named = [helper for helper in helpers if helper.name in tactic]
        params = {"goal": goal.id, "tactic": tactic, "save": next(self._saves), "heartbeats": heartbeats}
        params |= {"helpers": [(h.name, h.goal.id) for h in helpers]}
        params |= {"closes": closes, "explain": explain, "offers": offers}
        recipe = Recipe("run", params, [goal, *(helper.goal for helper in named)])
        try:
            attempt = await self._perform(recipe, Attempt, seconds)
        except TimeoutError:
            return Attempt("timeout", heartbeats)
        except (Lost, Refused) as error:
            return Attempt("lost", heartbeats, str(error))
        if attempt.outcome == "split":
            recipe.params["heartbeats"] = max(heartbeats, DEFAULT_HEARTBEATS)
            goals = [*attempt.goals, *(goal for gap in attempt.gaps for goal in gap.goals)]
            self._remember(recipe, goals)
            self._splits[recipe] = None
            self._release_later(goals)
            self._forget_oldest(MAX_SAVED_SPLITS)
        return attempt

    async def state(self, near: Goal, name: str, statement: str) -> Helper:
        """Elaborate a proposition, or binders and `: proposition`, as a theorem before the command that `near` is in.

        The name is changed if the file has a use for it.
        """
        params: dict[str, object] = {"goal": near.id, "name": name, "statement": statement, "save": next(self._saves)}
        recipe = Recipe("state", params, [near])
        try:
            stated = await self._perform(recipe, Stated)
        except (Lost, Refused) as error:
            raise BadStatement(str(error)) from error
        if stated.goal is None:
            raise BadStatement(stated.error)
        self._remember(recipe, [stated.goal])
        return Helper(stated.name, stated.signature, stated.goal, stated.preamble)

    async def define(self, hole: Hole, name: str, source: str) -> HelperDefinition | None:
        """Add a `def`, `abbrev`, `inductive` or `structure` before the hole's command, unless `name` has another use.

        Raises `BadStatement`.
        """
        if known := self.definitions.by_name.get(name):
            return known if known.source == source and known.command.start <= hole.command.start else None
        try:
            text = await self.query(hole.gap.goals[0], "define", source, str | None)  # type: ignore[arg-type]
        except (Lost, Refused) as error:
            raise BadStatement(str(error)) from error
        if text is None:
            return None
        self.definitions.by_name.setdefault(name, HelperDefinition(name, source, text, hole.command, hole.gap.goals[0]))
        return await self.define(hole, name, source)  # another may have taken the name meanwhile

    async def negate(self, goal: Goal) -> Goal:
        """The goal `¬ ∀ …` whose proof refutes this one."""
        recipe = Recipe("negate", {"goal": goal.id, "save": next(self._saves)}, [goal])
        negation = await self._perform(recipe, Goal)
        self._remember(recipe, [negation])
        return negation

    async def elaborate(self, near: Goal, text: str) -> Elaborated:
        """Elaborate text, with linters, in place of the command that `near` is in. It is not checked for programs."""
        return await self._perform(Recipe("elaborate", {"goal": near.id, "text": text}, [near]), Elaborated)

    async def export(self, text: str, *, parallel: bool) -> msgspec.Raw:
        """Elaborate another text of the file, for the verdict. `null` on a cluster, whose nodes have no part in it."""
        if self.dispatcher:
            return msgspec.Raw(b"null")
        params: dict[str, object] = {"text": text, "setup": msgspec.Raw(self.setup.setup_json), "parallel": parallel}
        return await self._perform(Recipe("export", params), msgspec.Raw)

    async def broken(self) -> list[Broken]:
        """The declarations with errors, and how to cut those out."""
        return await self._perform(Recipe("broken", {}), list[Broken])

    async def query(self, goal: Goal, method: str, params: object, reply: type[T], helpers: Sequence[Helper] = ()) -> T:
        """Ask one of the questions in Swarm/Server.lean about a goal. May raise `Lost` or `Refused`."""
        needs = [goal, *(helper.goal for helper in helpers)]
        return await self._perform(Recipe(method, {"goal": goal.id, "params": params}, needs), reply)

    def missing_on(self, server: LeanServer, recipe: Recipe) -> int:
        """How many of the goals that a request needs the server would have to make first."""
        return sum(not self._recipes[goal.id].is_saved_on(server) for goal in recipe.needs)

    async def _perform(self, recipe: Recipe, reply: type[T], seconds: float | None = None) -> T:
        if self.definitions.by_name and recipe.needs:
            texts = [*texts_in(recipe.params), *(goal.statement for goal in recipe.needs)]
            needed = self.definitions.needed(texts, self._command_of(recipe.needs[0]))
            recipe.params["definitions"] = [{"name": d.name, "text": d.text, "home": d.home.id} for d in needed]
        if self.dispatcher:
            return await self.dispatcher.perform(recipe, reply, seconds)
        return await self.perform_on(self.server, recipe, reply, seconds)

    def _command_of(self, goal: Goal) -> Command:
        while needs := self._recipes[goal.id].needs:
            goal = needs[0]
        return next(hole.command for hole in self.holes if any(each is goal for each in hole.gap.goals))

    async def perform_on(self, server: LeanServer, recipe: Recipe, reply: type[T], seconds: float | None) -> T:
        try:
            async with server.turn(alone=False):
                return await self._send(server, recipe, reply, seconds)
        except Lost:
            async with server.turn(alone=True):
                return await self._send(server, recipe, reply, seconds)

    async def _send(self, server: LeanServer, recipe: Recipe, reply: type[T], seconds: float | None = None) -> T:
        generation = server.generation
        if recipe is not self._opening:
            await self._restore(server, self._opening)
        for goal in recipe.needs:
            await self._restore(server, self._recipes[goal.id])
        if generation != server.generation:
            raise Lost("Lean stopped while its goals were being restored")
        with anyio.fail_after(seconds):  # from here, as a file may take longer to restore than any attempt is given
            result = await server.request(recipe.method, {"document": self._number, **recipe.params}, reply)
        recipe.generations[server] = generation
        return result

    async def _restore(self, server: LeanServer, recipe: Recipe) -> None:
        if not recipe.is_saved_on(server):
            async with recipe.remaking[server]:
                if not recipe.is_saved_on(server):
                    await self._send(server, recipe, msgspec.Raw)
        if recipe.method == "run":
            self._splits[recipe] = None
            self._splits.move_to_end(recipe)

    def _remember(self, recipe: Recipe, goals: Sequence[Goal]) -> None:
        recipe.made = [goal.id for goal in goals]
        self._recipes |= dict.fromkeys(recipe.made, recipe)

    def _release_later(self, goals: Sequence[Goal]) -> None:
        """A goal is dropped, here and in Lean, once nothing refers to it: not even the recipe of another."""
        for goal in goals:
            weakref.finalize(goal, self._released.append, goal.id).atexit = False
        while self._released:
            recipe = self._recipes.pop(self._released.pop())
            if self._recipes.keys().isdisjoint(recipe.made):
                self._forget(recipe)

    def _forget_oldest(self, kept: int) -> None:
        while len(self._splits) > kept:
            self._forget(next(iter(self._splits)))

    def _forget(self, recipe: Recipe) -> None:
        self._splits.pop(recipe, None)
        while recipe.generations:
            recipe.generations.popitem()[0].notify("forget", {"document": self._number, "goals": recipe.made})
