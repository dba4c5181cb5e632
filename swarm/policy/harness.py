"""Belief, Progress and Experience in an episode: the agents' own tools, with arguments that the situation supplies."""

from adapters.policy.turns import HARNESS
from swarm.agents.desk import Desk
from swarm.agents.experience import Experience
from swarm.agents.frontier import Frontier
from swarm.agents.showing import one_line
from swarm.agents.team import Team
from swarm.board import Board
from swarm.coordinator import Coordinator
from swarm.plan import Node
from swarm.tools.catalogue import team_tools

NAME = "policy"


class Harness:
    """For one episode."""

    def __init__(self, board: Board, roots: list[Node], experience: Experience) -> None:
        team = Team(board.run, experience)
        self._frontier = Frontier(board, Coordinator(board, ()), roots, team.policy)
        team.add(self._frontier)
        self._desk = Desk(team, NAME, team_tools(team))
        self._lesson = ""
        self.menu = (*HARNESS, *(f"use {tool.name}" for tool in board.run.adapter.tools))

    @property
    def barred(self) -> list[str]:
        return [] if self._lesson else ["note"]

    def failed(self, node: Node, action: str) -> None:
        self._frontier.failed(node, f"{action} failed")

    def worked(self, node: Node, verb: str) -> None:
        self._lesson = f"{verb} {'splits' if node.is_open else 'closes'} {' '.join(node.goal.traits)}".strip()

    async def act(self, node: Node, action: str) -> tuple[str, str]:
        """What the policy is told, and what is kept for consolidation."""
        verb, _, program = action.partition(" ")
        target = one_line(node.goal.text.rpartition("⊢")[2])[:300]
        match verb:
            case "track":
                lines = (await self._desk.act(verb, {"goal": node.id})).text.splitlines()
                return "; ".join(line[2:] for line in lines if line.startswith("- ")), ""
            case "commit":
                await self._desk.act(verb, {"subgoal": target})
                return "", ""
            case "recall":
                found = (await self._desk.act(verb, {"query": " ".join([*node.goal.traits, target])})).text
                return "; ".join(entry.partition("\n")[0] for entry in found.split("\n\n---\n")), found
            case "note":
                lesson, self._lesson = self._lesson, ""
                await self._desk.act(verb, {"insight": lesson})
                return "", lesson
        return one_line((await self._desk.act("use", {"program": program, "text": node.goal.text})).text), ""

    async def step(self, node: Node, tactics: str) -> bool:
        """For a served model that writes a tactic of its own. False if the tool refuses it."""
        reply = await self._desk.act("step", {"tactics": tactics, "goal": node.id})
        self._desk.release(list(self._desk.held))
        return not reply.refused
