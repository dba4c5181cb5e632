"""One agent's place in a team: its claims, its memory, and its calls of the tools."""

import time
from collections.abc import Iterable, Sequence

from lean_project.document import Hole
from lean_project.server import Lost, Refused
from lemma_store import events
from swarm.agents.showing import clipped
from swarm.agents.team import Team
from swarm.models.wire import Json
from swarm.plan import Node
from swarm.tools.toolbox import Refusal, Tool, Toolbox, ToolReply

REPLY_CHARACTERS = 30_000


class Desk:
    def __init__(self, team: Team, name: str, tools: Sequence[Tool["Desk"]]) -> None:
        self.team = team
        self.name = name
        self.mailbox = team.channels.join(name)
        self.held: dict[Node, None] = {}
        self.focus: Node | None = None  # the goal that a call means when it names none
        self.names: dict[str, Node] = {}  # its own names for lemmas, which the plan may know by others
        self.passed: set[Node] = set()  # goals that it has released, and is not given again while there are others
        self.seen: set[Hole] = set()  # holes whose file it has been shown
        self.beliefs: list[str] = []
        self.progress: dict[str, str] = {}
        self.told: set[int] = set()  # nodes whose fate the reply in hand already gives
        self.calling = 0
        self.active_at = time.monotonic()
        self._toolbox = Toolbox(tools, self)
        self.schemas = self._toolbox.schemas
        team.desks[name] = self

    async def call(self, name: str, arguments: str | Json) -> ToolReply:
        return self.with_news(await self.act(name, arguments))

    def with_news(self, reply: ToolReply) -> ToolReply:
        return ToolReply("\n\n".join(filter(None, [reply.text, self.news()])), reply.refused)

    async def act(self, name: str, arguments: str | Json) -> ToolReply:
        started = self.active_at = time.monotonic()
        self.calling += 1
        try:
            reply = await self._toolbox.call(name, arguments)
        except (Lost, Refused) as error:
            reply = ToolReply(f"Lean gave no verdict on this ({error}). Try something lighter.", refused=True)
        finally:
            self.calling -= 1
            self.active_at = time.monotonic()
        summary = reply.text.partition("\n")[0][:200]
        node = self.focus.id if self.focus else None
        self.team.run.record(events.ToolCalled(self.name, name[:40], node, self.active_at - started, summary))
        self.take(self.held)
        return ToolReply(clipped(reply.text, REPLY_CHARACTERS), reply.refused)

    def news(self) -> str:
        news = self.mailbox.take(self.told)
        self.told.clear()
        return news

    def goal(self, number: int | None) -> Node:
        """The goal that a call means, when it matters which."""
        if number is None and not (self.focus and self.focus.is_open) and len(leaves := self._leaves()) > 1:
            raise Refusal(f"Say which `goal`: {', '.join(str(node.id) for node in leaves[:20])}.")
        return self.near(number)

    def near(self, number: int | None) -> Node:
        """The goal in whose scope a question is asked."""
        if number is not None:
            return self.team.node(number)
        if self.focus and self.focus.is_open:
            return self.focus
        holes = (hole for frontier in self.team.frontiers for hole in frontier.holes)
        if node := next(iter(self._leaves()), self.focus or next(holes, None)):
            return node
        raise Refusal("There is nothing to prove.")

    def _leaves(self) -> list[Node]:
        leaves = [node for f in self.team.frontiers for node, _ in f.walk() if not f.parts(node)]
        if self.focus is None:
            return leaves
        in_file = [node for node in leaves if node.id in self.team.frontier(self.focus).board.plan.nodes]
        return [node for node in in_file if node.hole is self.focus.hole] or in_file or leaves

    def work_on(self, node: Node) -> None:
        self.focus = node
        self.take([node])

    def take(self, nodes: Iterable[Node]) -> None:
        """Claim the nodes, or renew the claims."""
        for node in list(nodes):
            if not node.is_open:
                self.held.pop(node, None)
                continue
            frontier = self.team.frontier(node)
            self.held[node] = None
            self.mailbox.following.add(node.id)
            frontier.started(node)
            frontier.board.plan.claim(node, self.name, self.team.policy.claim_seconds)

    def release(self, nodes: Iterable[Node]) -> None:
        for node in list(nodes):
            self.held.pop(node, None)
            self.team.frontier(node).board.plan.release(node, self.name)

    def lemma(self, name: str, near: Node) -> Node | None:
        visible = self.team.frontier(near).board.lemmas_for(near)
        own = self.names.get(name)
        return own if own in visible else next((lemma for lemma in visible if lemma.name == name), None)
