"""A file that is open in a Lean server, and the work that can be done on its goals.

Every saved goal remembers the request that made it. So the server can forget goals, or die, and a caller never knows.
"""

import itertools
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import anyio
import msgspec

from lean_project.lake import FileSetup
from lean_project.messages import Attempt, Broken, Command, Diagnostic, Elaborated, Gap, Goal, Opened, Stated
from lean_project.server import LeanServer, Lost, Refused
from lean_project.source import Source

DEFAULT_HEARTBEATS = 200_000  # Lean's own
MAX_SAVED_SPLITS = 2_000

T = TypeVar("T")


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
class _Recipe:
    method: str
    params: dict[str, object]
    needs: Sequence[Goal] = ()
    made: list[str] = field(default_factory=list)
    generation: int | None = None
    remaking: anyio.Lock = field(default_factory=anyio.Lock)


class Document:
    def __init__(self, server: LeanServer, number: int, setup: FileSetup, source: Source) -> None:
        self.server = server
        self.setup = setup
        self.source = source
        self.commands: list[Command] = []
        self.holes: list[Hole] = []
        self.messages: list[Diagnostic] = []
        self.began = 0.0  # when Lean was given the file, by `time.monotonic`
        self._number = number
        self._saves = (f"g{index}" for index in itertools.count())
        self._recipes: dict[str, _Recipe] = {}
        self._splits: OrderedDict[_Recipe, None] = OrderedDict()  # the last used comes last

    @property
    def errors(self) -> list[Diagnostic]:
        return [message for message in self.messages if message.severity == "error"]

    async def load(self) -> str:
        self.began = time.monotonic()
        setup_json = msgspec.Raw(self.setup.setup_json)
        recipe = _Recipe("open", {"text": self.source.text.decode(), "path": str(self.setup.path), "setup": setup_json})
        opened = await self._perform(recipe, Opened)
        self.commands, self.messages = opened.commands, opened.messages
        self.holes = [Hole(gap, c, self.source.line_of(gap.start)) for c in self.commands for gap in c.gaps]
        self._remember(recipe, [goal for hole in self.holes for goal in hole.gap.goals])
        return opened.status

    def close(self) -> None:
        self.server.notify("close", {"document": self._number})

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
    ) -> Attempt:
        """Run a script, and have the kernel check what it built.

        With `closes`, goals that remain are a failure. With `explain`, a failure comes with Lean's errors.
        """
        named = [helper for helper in helpers if helper.name in tactic]
        params = {"goal": goal.id, "tactic": tactic, "save": next(self._saves), "heartbeats": heartbeats}
        params |= {"helpers": [(h.name, h.goal.id) for h in helpers], "closes": closes, "explain": explain}
        recipe = _Recipe("run", params, [goal, *(helper.goal for helper in named)])
        attempt = Attempt("timeout", heartbeats)
        try:
            with anyio.move_on_after(seconds):
                attempt = await self._perform(recipe, Attempt)
        except (Lost, Refused) as error:
            return Attempt("lost", heartbeats, str(error))
        if attempt.outcome == "split":
            recipe.params["heartbeats"] = max(heartbeats, DEFAULT_HEARTBEATS)
            self._remember(recipe, [*attempt.goals, *(goal for gap in attempt.gaps for goal in gap.goals)])
            self._splits[recipe] = None
            self._forget_oldest()
        return attempt

    async def state(self, near: Goal, name: str, statement: str) -> Helper:
        """Elaborate a proposition, or binders and `: proposition`, as a theorem before the command that `near` is in.

        The name is changed if the file has a use for it.
        """
        params: dict[str, object] = {"goal": near.id, "name": name, "statement": statement, "save": next(self._saves)}
        recipe = _Recipe("state", params, [near])
        try:
            stated = await self._perform(recipe, Stated)
        except (Lost, Refused) as error:
            raise BadStatement(str(error)) from error
        if stated.goal is None:
            raise BadStatement(stated.error)
        self._remember(recipe, [stated.goal])
        return Helper(stated.name, stated.signature, stated.goal, stated.preamble)

    async def negate(self, goal: Goal) -> Goal:
        """The goal `¬ ∀ …` whose proof refutes this one."""
        return await self.derive(goal, "negate")

    async def derive(self, goal: Goal, method: str, params: object = None) -> Goal:
        """A new goal that a method of the server makes from this one. May raise `Lost` or `Refused`."""
        recipe = _Recipe(method, {"goal": goal.id, "save": next(self._saves), "params": params}, [goal])
        derived = await self._perform(recipe, Goal)
        self._remember(recipe, [derived])
        return derived

    async def elaborate(self, near: Goal, text: str) -> Elaborated:
        """Elaborate text, with linters, in place of the command that `near` is in. It is not checked for programs."""
        return await self._perform(_Recipe("elaborate", {"goal": near.id, "text": text}, [near]), Elaborated)

    async def broken(self) -> list[Broken]:
        """The declarations with errors, and how to cut those out."""
        async with self.server.turn(alone=False):
            return await self._send(_Recipe("broken", {}), list[Broken])

    async def query(self, goal: Goal, method: str, params: object, reply: type[T]) -> T:
        """Ask one of the questions in Swarm/Server.lean about a goal. May raise `Lost` or `Refused`."""
        return await self._perform(_Recipe(method, {"goal": goal.id, "params": params}, [goal]), reply)

    async def _perform(self, recipe: _Recipe, reply: type[T]) -> T:
        try:
            async with self.server.turn(alone=False):
                return await self._send(recipe, reply)
        except Lost:
            async with self.server.turn(alone=True):
                return await self._send(recipe, reply)

    async def _send(self, recipe: _Recipe, reply: type[T]) -> T:
        generation = self.server.generation
        for goal in recipe.needs:
            await self._restore(self._recipes[goal.id])
        if generation != self.server.generation:
            raise Lost("Lean stopped while its goals were being restored")
        result = await self.server.request(recipe.method, {"document": self._number, **recipe.params}, reply)
        recipe.generation = generation
        return result

    async def _restore(self, recipe: _Recipe) -> None:
        if recipe.generation != self.server.generation:
            async with recipe.remaking:
                if recipe.generation != self.server.generation:
                    await self._send(recipe, msgspec.Raw)
        if recipe.method == "run":
            self._splits[recipe] = None
            self._splits.move_to_end(recipe)

    def _remember(self, recipe: _Recipe, goals: Sequence[Goal]) -> None:
        recipe.made = [goal.id for goal in goals]
        self._recipes |= dict.fromkeys(recipe.made, recipe)

    def _forget_oldest(self) -> None:
        while len(self._splits) > MAX_SAVED_SPLITS:
            recipe, _ = self._splits.popitem(last=False)
            recipe.generation = None
            self.server.notify("forget", {"document": self._number, "goals": recipe.made})
