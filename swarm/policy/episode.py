"""One episode: a policy works on a hole, a goal at a time, until it is proved or the actions are spent."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Self

from adapters.policy.card import Card
from adapters.policy.turns import Chooser, Question, Turn
from swarm.agents.experience import Experience
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.plan import Node, Route
from swarm.policy.actions import LEMMA, Way, actions_on
from swarm.policy.harness import NAME, Harness
from swarm.policy.observation import first_word, observation
from swarm.run import WORKER_NAME
from swarm.workers.explorer import Explorer
from swarm.workers.generaliser import Generaliser
from swarm.workers.steps import SkillStep, available, steps_of
from swarm.workers.worker import Move, Worker

LAB_MOVES = 6  # for one `lemma`


@dataclass(frozen=True)
class Field:
    """Where episodes are played."""

    board: Board
    lab: Lab
    steps: Sequence[SkillStep]
    card: Card

    @classmethod
    async def on(cls, board: Board, lab: Lab, card: Card) -> Self:
        return cls(board, lab, await available(steps_of(board.run.adapter), board.document), card)


class Episode:
    def __init__(self, field: Field, roots: list[Node]) -> None:
        self.turns: list[Turn] = []
        self.effort = 0  # heartbeats
        self.goal = roots[0]  # the one that the policy is being asked about
        self.actions: dict[str, list[Way]] = {}  # on it
        self._field, self._roots = field, roots
        self._taken: dict[Node, Route] = {}
        self._spent: defaultdict[Node, set[str]] = defaultdict(set)
        self._replies: dict[Node, str] = {}

    async def play(self, player: Chooser) -> None:
        board, card = self._field.board, self._field.card
        # With no file of notes: Experience is the adapter's alone, and changes only between batches of training.
        with closing(Experience(board.run.adapter, None)) as experience:
            harness = Harness(board, self._roots, experience)
            while len(self.turns) < card.actions and (found := self._next_goal()):
                node, after = found
                prompt = observation(
                    node.goal.text, node.goal.traits, after, card.characters, self._replies.get(node, "")
                )
                barred = tuple(sorted({*self._spent[node], *harness.barred}))
                question = Question(prompt, tuple(dict.fromkeys([*self.actions, *harness.menu])), barred)
                if (action := await player.choose(question)) is None:
                    return
                self._spent[node].add(action)
                self.turns.append(await self._act(harness, node, question, action))

    def _next_goal(self) -> tuple[Node, str] | None:
        """The first open goal, and the tactic that left it. From one with nothing left to try, it goes back."""
        while node := next((root for root in self._roots if root.is_open), None):
            above = None
            while (route := self._taken.get(node)) and route.is_alive and (child := _first_open(route)):
                above, node = route, child
            self.goal, self.actions = node, actions_on(node, self._field.steps)
            if self.actions.keys() - self._spent[node]:
                return node, str(above.tactic) if above else ""
            if above is None:
                return None
            del self._taken[above.parent]
        return None

    async def _act(self, harness: Harness, node: Node, question: Question, action: str) -> Turn:
        if action in question.barred:
            return Turn(question, action, valid=False)
        if action in harness.menu:
            reply, kept = await harness.act(node, action)
            self._replies[node] = reply or self._replies.get(node, "")
            return Turn(question, action, text=kept)
        known, valid, route = len(node.routes), True, None
        if action == LEMMA and action in self.actions:
            route = await self._propose(node)
        elif action in self.actions:
            route = await self._run(node, self.actions[action])
        else:
            valid = await harness.step(node, action)
            route = next((route for route in node.routes[known:] if route.by == NAME), None)
        if route:
            self._taken[node] = route
            harness.worked(node, first_word(action))
        else:
            harness.failed(node, action)
        return Turn(question, action, valid)

    async def _run(self, node: Node, ways: Sequence[Way]) -> Route | None:
        for way in ways:
            entry, step = way.entry, way.entry.step
            result = await self._field.board.attempt(
                node,
                way.tactic,
                by=NAME,
                step=entry.name,
                group=entry.group,
                heartbeats=step.heartbeats,
                closes=step.closes,
                cost=step.cost,
            )
            self.effort += result.attempt.heartbeats
            if result.route or not node.is_open:
                return result.route
        return None

    async def _propose(self, node: Node) -> Route | None:
        """The lab conjectures lemmas. Those that a proof of the goal needs become the next goals."""
        field, token = self._field, WORKER_NAME.set(NAME)
        workers: list[Worker] = [kind(field.board, field.lab, field.steps) for kind in (Explorer, Generaliser)]
        moves: list[Move] = []
        try:
            for _ in range(LAB_MOVES):
                moves = sorted([*moves, *(m for worker in workers for m in worker.moves(node))], key=lambda m: m.cost)
                if not moves or not node.is_open or _resting_on_lemmas(node):
                    break
                self.effort += await moves.pop(0).run()
        finally:
            WORKER_NAME.reset(token)
        return node.proof or _resting_on_lemmas(node)


def _first_open(route: Route) -> Node | None:
    return next((child for child in (*route.subgoals, *route.lemmas) if child.is_open), None)


def _resting_on_lemmas(node: Node) -> Route | None:
    return next((route for route in node.routes if route.is_alive and route.lemmas), None)
