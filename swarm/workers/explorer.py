"""Runs the steps with `each = "conjectures"`: they assume what the lab conjectures about a stuck goal.

Only a conjecture that a proof used becomes a task. Such a step may use the lists `{rules}` (safe for `simp`),
`{oriented}` (the same, less those that only reorder), `{facts}` (for `grind`), `{equal_facts}` (the equations among
those, for `grind` to match by their left side) and `{laws}` (for `grind` too, but costly).
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from swarm.board import Board
from swarm.lab.client import Conjecture, Lab
from swarm.plan import Node
from swarm.tactic import slots_of
from swarm.workers.conjectures import context_of, propose, prove_assuming, statements_above
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move


class ExplorerPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 120  # that an exploration counts for, in heartbeats
    second_thoughts: int = 2  # times that a goal is tried again without a lemma that is still unproved
    simplified_cost: float = 1.5  # added once `simp` has made something else of the goal
    second_thought_cost: float = 1.5


class Explorer:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._steps = [entry for entry in steps if entry.step.each == "conjectures"]
        self._policy = board.run.adapter.section("explorer", ExplorerPolicy)
        self._waiting: dict[Node, list[Move]] = {}
        self._put_off: dict[SkillStep, set[Node]] = defaultdict(set)
        self._tried: set[tuple[Node, str, frozenset[Node], bool]] = set()  # by tactic, lemmas and whether it must close
        self._found: dict[tuple[Node, tuple[Node, ...]], list[Conjecture]] = {}

    def moves(self, node: Node) -> Iterator[Move]:
        if node not in self._waiting:
            self._waiting[node] = [self._move(node, entry, ()) for entry in applicable(self._steps, node)]
        while self._waiting[node]:
            yield self._waiting[node].pop(0)

    def _move(self, node: Node, entry: SkillStep, without: tuple[Node, ...]) -> Move:
        step = entry.step
        cost = step.cost + node.history.count(entry.group) * step.repeat_cost
        cost += len(without) * self._policy.second_thought_cost
        return Move((entry.name, without), cost, partial(self._run, node, entry, without, cost))

    async def _run(self, node: Node, entry: SkillStep, without: tuple[Node, ...], cost: float) -> int:
        board, effort = self._board, 0
        if node not in self._put_off[entry] and any(route.is_alive and route.supersedes for route in node.routes):
            self._put_off[entry].add(node)
            later = cost + self._policy.simplified_cost
            self._waiting[node].append(
                Move((entry.name, later), later, partial(self._run, node, entry, without, later))
            )
            return 0
        failed = [lemma for lemma in board.lemmas_for(node) if lemma.state in ("refuted", "dropped")]
        avoid = (*statements_above(board, node), *without, *failed)
        if (node, avoid) not in self._found:
            goals = [other.goal for other in avoid]
            self._found[node, avoid] = await self._lab.explore(node.goal, context_of(board, node), goals)
            effort += self._policy.effort
        lemmas = await propose(board, node, self._found[node, avoid])
        uses = {"rules": ("rewrite", "permutation"), "oriented": ("rewrite",), "facts": ("fact",), "laws": ("law",)}
        offered = {slot: [lemma for lemma in lemmas if lemmas[lemma].use in uses[slot]] for slot in uses}
        offered["equal_facts"] = [lemma for lemma in offered["facts"] if "equation" in lemma.goal.traits]
        lists = {slot: offered[slot] for slot in slots_of(entry.step.tactic) if slot in offered}
        attempt = (node, entry.step.tactic.partition("[")[0], frozenset(itertools.chain(*lists.values())))
        if not attempt[2] or (*attempt, False) in self._tried or (*attempt, entry.step.closes) in self._tried:
            return effort
        self._tried.add((*attempt, entry.step.closes))
        route, spent = await prove_assuming(board, node, entry, lists, cost)
        unproved = [lemma for lemma in route.lemmas if not lemma.is_citable] if route else []
        if unproved and not (route and route.cases) and len(without) < self._policy.second_thoughts:
            self._waiting[node].append(self._move(node, entry, (*without, unproved[-1])))
        return effort + spent
