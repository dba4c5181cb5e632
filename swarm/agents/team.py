"""What the agents on a set of files share: who holds what, the channels, and the news of the plan."""

import time
from functools import partial
from typing import TYPE_CHECKING

from lemma_store import events
from swarm.agents.channels import Channels
from swarm.agents.experience import Experience
from swarm.agents.frontier import Frontier
from swarm.agents.policy import AgentPolicy
from swarm.agents.showing import fate
from swarm.plan import Node
from swarm.tools.toolbox import Refusal

if TYPE_CHECKING:
    from swarm.agents.desk import Desk
    from swarm.run import Run


class Team:
    def __init__(self, run: "Run", experience: Experience) -> None:
        self.run = run
        self.experience = experience
        self.policy = run.adapter.section("agents", AgentPolicy)
        self.channels = Channels(self.policy.messages)
        self.frontiers: list[Frontier] = []
        self.is_paused = False
        self.desks: dict[str, Desk] = {}

    def add(self, frontier: Frontier) -> None:
        self.frontiers.append(frontier)
        frontier.board.listeners.append(partial(self._notice, frontier))

    def node(self, number: int) -> Node:
        for frontier in self.frontiers:
            if node := frontier.board.plan.nodes.get(number):
                return node
        raise Refusal(f"There is no goal #{number}. `goals` lists them.")

    def frontier(self, node: Node) -> Frontier:
        """By its hole, since the search may have forgotten the node itself."""
        return next(frontier for frontier in self.frontiers if node.hole in frontier.board.document.holes)

    def desks_at(self, frontier: Frontier) -> list["Desk"]:
        nodes = frontier.board.plan.nodes
        return [desk for desk in self.desks.values() if desk.focus is None or desk.focus.id in nodes]

    def holders(self, node: Node) -> list[str]:
        """A claim lapses when its holder has been silent for too long."""
        since = time.monotonic() - self.policy.claim_seconds
        return [name for name, desk in self.desks.items() if node in desk.held and desk.active_at > since]

    def vacancies(self) -> list[Node]:
        """The goals that are worth another agent: the least attended first, and then in the order of the plan."""
        wanted = [
            (holders, bool(frontier.parts(node)), node)
            for frontier in self.frontiers
            for node, _ in frontier.walk()
            if (holders := len(self.holders(node))) < frontier.room(node)
        ]
        return [node for *_, node in sorted(wanted, key=lambda entry: entry[:2])]

    @property
    def is_done(self) -> bool:
        return all(frontier.is_finished() for frontier in self.frontiers)

    def _notice(self, frontier: Frontier, event: events.Event) -> None:
        match event:
            case events.Paused(paused=paused):
                self.is_paused = paused
            case events.Said(by="user"):
                self.channels.post("the user", event.text, event.node, urgent=True)
            case events.Defined(by=by, source=source):
                others = [desk.name for desk in self.desks_at(frontier) if desk.name != by]
                self.channels.tell(others, f"{by} added a helper definition:\n{source}")
            case events.Proved(node=number) | events.Refuted(node=number) | events.Dropped(node=number):
                self._announce(frontier, frontier.board.plan.nodes[number])

    def _announce(self, frontier: Frontier, node: Node) -> None:
        is_useful = node.kind == "lemma" and node.state == "proved" and bool(node.uses)
        is_public = node.kind == "hole" or node in frontier.proposed or is_useful
        audience = self.desks_at(frontier) if is_public else []
        for desk in self.desks.values():
            if node.id in desk.mailbox.following or desk in audience:
                desk.mailbox.put(fate(node), settled=node.id, urgent=node is desk.focus and not desk.calling)
