"""Tests goals, with more and larger values the longer they stay open, and has Lean check what it finds."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from lemma_store import events
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.lab.messages import Counterexample, Tested
from swarm.plan import Node
from swarm.tactic import Tactic
from swarm.workers.worker import Move


class Round(Struct, frozen=True, forbid_unknown_fields=True):
    cost: float
    due: int  # the heartbeats spent on the goal after which the round waits no longer
    tests: int
    largest: int  # constructors in a value


class RefuterPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    rounds: tuple[Round, ...] = (
        Round(1.2, 250, 400, 6),
        Round(4, 3000, 3000, 8),
        Round(7, 12_000, 12_000, 12),
        Round(9, 35_000, 30_000, 9),
    )
    lemma_rounds: int = 2
    # The steps that may leave a false goal.
    lossy: tuple[str, ...] = ("generalize", "left", "right", "apply", "constructor", "forget")
    delay: Annotated[float, Meta(gt=0)] = 1  # a factor on the work that is done before each round but the first
    tests_per_heartbeat: float = 5
    # Each must settle a statement with no variables left in it.
    evaluators: tuple[str, ...] = ("decide", "simp [{definitions}]", "decide +kernel", "cbv", "grind [{definitions}]")


class Refuter:
    def __init__(self, board: Board, lab: Lab) -> None:
        self._board = board
        self._lab = lab
        self._policy = board.run.adapter.section("refuter", RefuterPolicy)
        self._next: dict[Node, int] = defaultdict(int)  # the round that each node is due

    def moves(self, node: Node) -> Iterator[Move]:
        rounds = self._rounds(node)
        if (number := self._next[node]) < len(rounds):
            is_suspect = node.kind == "case"
            delay = self._policy.delay if number else 1
            cost = -3 if is_suspect else rounds[number].cost + math.log2(delay)
            due = rounds[number].due * delay
            yield Move(("test", number), cost, partial(self._test, node, number), blocking=is_suspect, due=due)

    def _rounds(self, node: Node) -> tuple[Round, ...]:
        policy = self._policy
        if node.kind == "case":
            return policy.rounds[:1] if node.history and node.history[-1] in policy.lossy else ()
        return policy.rounds if node.kind == "hole" else policy.rounds[: policy.lemma_rounds]

    async def _test(self, node: Node, number: int) -> int:
        if self._next[node] != number:
            return 0
        self._next[node] = len(self._policy.rounds)
        round_ = self._policy.rounds[number]
        tested = await self._lab.test(node.goal, round_.tests, round_.largest)
        found = tested.counterexample
        if found is None and (tested.passed or number == 0):
            self._next[node] = number + 1
        elif found and node.kind == "case":
            if found.certain:
                self._board.plan.drop(node)
        elif found and not await self.refute(node, found) and found.certain:
            if node.kind == "lemma":
                self._board.plan.drop(node)
            self._board.emit(events.Notice(f"{node.name} fails a test that Lean could not confirm: {found}"))
        return int(round_.tests / self._policy.tests_per_heartbeat)

    async def examine(self, node: Node, rounds: int) -> Tested:
        """Test the node at once, for an agent that waits. It is refuted if the kernel agrees."""
        tested = Tested()
        for round_ in self._policy.rounds[:rounds]:
            tested = await self._lab.test(node.goal, round_.tests, round_.largest)
            if tested.counterexample:
                await self.refute(node, tested.counterexample)
            if tested.counterexample or not tested.passed:
                break
        return tested

    async def refute(self, node: Node, found: Counterexample) -> bool:
        """Whether the kernel accepts that the node is false at these values."""
        evaluators = [
            str(Tactic.from_template(template, {}, {"definitions": found.definitions}))
            for template in self._policy.evaluators
        ]
        arguments = " ".join(argument or "?_" for argument in found.arguments)
        instance = f"refine fun claim => absurd (@claim {arguments}) ?_"
        # One slow evaluator must not use up the others' heartbeats, so the last resort is each by itself.
        for closers in (evaluators, *([evaluator] for evaluator in evaluators[1:])):
            script = f"{instance}\nall_goals set_option maxRecDepth 10000 in solve | {' | '.join(closers)}"
            attempt = await self._board.refute(
                node, script, counterexample=str(found), by=self._board.run.worker_name()
            )
            if attempt.outcome == "closed" or (attempt.outcome == "failed" and closers is evaluators):
                return attempt.outcome == "closed"
        return False
