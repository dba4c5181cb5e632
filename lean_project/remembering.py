"""A document that asks Lean nothing twice, for those who search the same file many times.

A goal is named after the request that made it, so a stored reply stays good for any server. The goals in it are made
again, by their recipes, only when something new is asked about one of them.
"""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import msgspec

from lean_project import build
from lean_project.cache import digest
from lean_project.document import Document, Recipe
from lean_project.lake import FileSetup
from lean_project.messages import Attempt, Goal
from lean_project.premises import Module
from lean_project.server import LeanServer
from lean_project.source import Source

T = TypeVar("T")
RESTING_SPLITS = 100
LONGEST_REPLY = 2**18  # bytes; longer ones are lists of a library's theorems, which have a cache of their own


class Replies(Protocol):
    def get(self, key: str) -> bytes | None: ...
    def put(self, key: str, reply: bytes) -> None: ...


class RememberingDocument(Document):
    def __init__(self, replies: Replies, setup: FileSetup, source: Source) -> None:
        super().__init__(setup, source)
        self.replies = replies
        self._context = ""  # a digest of all that answers depend on
        self._identities: dict[str, str] = {}

    async def load(self, server: LeanServer) -> str:
        status = await super().load(server)
        goal = next((goal for hole in self.holes for goal in hole.gap.goals), None)
        if goal and status == "open" and not self._context:
            asked = Recipe("modules", {"goal": goal.id, "params": None}, [goal])
            imports = (module.fingerprint for module in await self.perform_on(server, asked, list[Module], None))
            setup = self.setup
            built = (build.identity(setup.toolchain), setup.setup_json, str(setup.imports_built_at))
            self._context = digest(*built, self.source.text, *imports)
        return status

    def key(self, question: object, goals: Sequence[Goal]) -> str:
        """Equal for equal goals beneath the same hole, whichever way they were reached."""
        for goal in goals:
            if goal.id not in self._identities:
                nameless = msgspec.structs.replace(goal, id=_hole_of(goal))
                self._identities[goal.id] = digest(msgspec.json.encode(nameless))
        return digest(self._context, msgspec.json.encode(question), *(self._identities[goal.id] for goal in goals))

    async def _perform(self, recipe: Recipe, reply: type[T], seconds: float | None = None) -> T:
        if not recipe.needs:
            return await super()._perform(recipe, reply, seconds)
        keys = self._keys(recipe)
        if "save" in recipe.params:
            recipe.params["save"] = f"{_hole_of(recipe.needs[0])}_{keys[0]}"
        for key in keys:
            if stored := self.replies.get(key):
                answer = msgspec.json.decode(stored, type=reply)
                if key == keys[-1] or _had_room(answer, recipe):
                    return answer
        stored = bytes(await super()._perform(recipe, msgspec.Raw, seconds))
        answer = msgspec.json.decode(stored, type=reply)
        if len(stored) <= LONGEST_REPLY:
            self.replies.put(keys[0] if _had_room(answer, recipe) else keys[-1], stored)
        return answer

    def _keys(self, recipe: Recipe) -> list[str]:
        """A script has two: one for any limit that it stays within, and one for this very limit."""
        question = {name: value for name, value in recipe.params.items() if name not in ("goal", "save", "heartbeats")}
        if recipe.method != "run":
            return [self.key([recipe.method, question], recipe.needs)]
        helpers = msgspec.convert(question["helpers"], list[tuple[str, str]])
        question["helpers"] = [name for name, _ in helpers if name in str(question["tactic"])]
        key = self.key(question, recipe.needs)
        return [key, f"{key}-{recipe.params['heartbeats']}"]

    def _remember(self, recipe: Recipe, goals: Sequence[Goal]) -> None:
        """A goal keeps its first recipe: a later one may need the goal itself."""
        super()._remember(recipe, [goal for goal in goals if goal.id not in self._recipes])

    def _release_later(self, goals: Sequence[Goal]) -> None:
        """The next search will meet them again, under the same names."""

    def _forget_oldest(self, kept: int) -> None:
        if not (newest := next(reversed(self._splits))).generations:  # no server saw it
            del self._splits[newest]
        super()._forget_oldest(kept)

    def rest(self) -> None:
        """Free most of the server's memory, between searches."""
        super()._forget_oldest(RESTING_SPLITS)


def _hole_of(goal: Goal) -> str:
    return goal.id.partition(".")[0].partition("_")[0]


def _had_room(answer: object, recipe: Recipe) -> bool:
    limit = recipe.params.get("heartbeats")
    if not isinstance(answer, Attempt) or not isinstance(limit, int):
        return False
    return answer.outcome != "timeout" and answer.heartbeats < limit
