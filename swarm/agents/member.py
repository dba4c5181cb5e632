"""A model that the crew employs: it is always told which goal is its own, and costs nothing while there is none."""

import re
from collections.abc import Sequence

import anyio

from lemma_store import events
from swarm.agents import briefing
from swarm.agents.desk import Desk
from swarm.agents.policy import Role
from swarm.agents.prompts import PROMPTS
from swarm.agents.showing import label
from swarm.models.client import Caller, Model
from swarm.models.prices import Usage
from swarm.models.spec import ModelSpec
from swarm.models.wire import Json, ToolSchema
from swarm.plan import Node
from swarm.tools.toolbox import ToolReply

POLL_SECONDS = 0.05
_FENCED = re.compile(
    r"^[ \t]*```[ \t]*(?:lean4?|tactics?)[ \t]*\n(.*?)^[ \t]*```", re.DOTALL | re.MULTILINE | re.IGNORECASE
)


def code_block(text: str) -> str | None:
    """The last one, since provers draft before they answer."""
    blocks = _FENCED.findall(text)
    return blocks[-1] if blocks else None


class Member:
    def __init__(self, desk: Desk, role: Role, model: Model) -> None:
        self.desk = desk
        self.model = model
        self.is_idle = False
        self.caller = Caller(self._spent, self._retrying)
        adapter = desk.team.run.adapter
        # The name comes last, so that agents share the provider's cache of all before it.
        identity = f"You are {desk.name}, a {role.name}."
        self.instructions = briefing.joined(adapter.instructions or PROMPTS.plain, role.instructions, identity)

    @property
    def tools(self) -> "Member":
        return self

    @property
    def schemas(self) -> Sequence[ToolSchema]:
        return self.desk.schemas

    @property
    def source_characters(self) -> int:
        return min(briefing.SOURCE_CHARACTERS, self.model.context)  # about a third of the window

    async def call(self, name: str, arguments: str | Json) -> ToolReply:
        reply = await self.desk.call(name, arguments)
        while self.desk.team.is_paused or self.desk.team.is_done:  # holding the reply back saves the next model call
            await anyio.sleep(POLL_SECONDS)
        return ToolReply(briefing.joined(reply.text, self._direction()), reply.refused)

    async def briefing(self) -> str:
        desk, node = self.desk, await self.next_goal()
        frontier = desk.team.frontier(node)
        desk.seen = {node.hole}
        desk.news()  # all that it could say is below
        return briefing.joined(
            briefing.setting(desk, node, self.source_characters),
            f"The plan:\n{briefing.outline(desk, frontier)}",
            briefing.lemmas(frontier, node),
            briefing.memory(desk),
            f"You hold {label(node)}.",
            briefing.goal(desk, node),
        )

    async def after_answer(self, text: str) -> str:
        if self._work() and (code := code_block(text)):
            return (await self.call("check", {"code": code})).text
        if self._work():
            return briefing.joined(PROMPTS.keep_going, self.desk.news(), self._direction())
        node = await self.next_goal()
        return briefing.joined(self.desk.news(), self._assignment(node))

    async def interruption(self) -> str:
        await self.desk.mailbox.until_urgent()
        return briefing.joined(self.desk.news(), self._direction())

    async def next_goal(self) -> Node:
        """Waits until there is one."""
        try:
            while self.desk.team.is_paused or not (node := self.find_goal()):
                self.is_idle = True
                await anyio.sleep(POLL_SECONDS)
            return node
        finally:
            self.is_idle = False

    def find_goal(self) -> Node | None:
        desk = self.desk
        options = self._work() or sorted(desk.team.vacancies(), key=lambda node: node in desk.passed)
        if options:
            desk.work_on(desk.focus if desk.focus in options and desk.focus in desk.held else options[0])
        return desk.focus if options else None

    def _work(self) -> list[Node]:
        """Lets go of the goals that no longer need it."""
        desk = self.desk
        needed = {node for f in desk.team.frontiers for node, _ in f.walk() if f.room(node)}
        spare = [node for node in desk.held if node not in needed]
        desk.release(node for node in spare if not desk.team.frontier(node).is_worth_finishing(node))
        return list(desk.held)

    def _direction(self) -> str:
        """Nothing, unless its goal has changed."""
        desk = self.desk
        work = self._work()
        if desk.team.is_done or (work and desk.focus and desk.focus.is_open):
            return ""
        node = self.find_goal()
        return self._assignment(node) if node else PROMPTS.rest

    def _assignment(self, node: Node) -> str:
        return briefing.joined(
            f"You now hold {label(node)}.", briefing.details(self.desk, node, self.source_characters)
        )

    def _spent(self, spec: ModelSpec, usage: Usage, dollars: float | None) -> None:
        self.desk.team.run.record(
            events.Spent(self.desk.name, spec.name, usage.input, usage.cached, usage.output, dollars)
        )

    def _retrying(self, cause: str) -> None:
        self.desk.team.run.record(events.Notice(f"{self.desk.name} tries again: {cause}"))
