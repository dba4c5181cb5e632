"""Proves goals about a user's own numerals, lists and trees as goals about `Nat`, `Int` and `List`.

A *measure* reads such a value as a number or a list, and a *law* says what a function does under the measures. The
steps with `each = "model"` assume the laws, and only those that a proof used become tasks. The steps with
`each = "model_PROOF"` prove the laws of each sort, about the function `{call}`. All may use the list `{measures}`, the
laws as `{rule}`, `{permutation}`, `{sorted}`, `{members}`, `{fact}` and `{injective}`, and the `{order}` that they
sort by.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from msgspec import Struct

from lean_project.document import BadStatement, Hole
from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.lab.messages import Law, LawKind, Model
from swarm.plan import Node
from swarm.tactic import Tactic
from swarm.workers.attempts import attempt_step
from swarm.workers.conjectures import statements_above
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move

GROUP = "model"


class ModellerPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 300  # that looking for measures and laws counts for, in heartbeats
    cost: float = 5
    aside_cost: float = 2.5  # for a step on a conjecture made without the laws, and a translation that used none
    due: int = 2000  # the heartbeats spent on the goal after which it waits no longer; a direct proof reads better
    stored_due: int = 500  # the same, if the library has laws of the goal's functions


@dataclass
class _Theory:
    measures: list[str] = field(default_factory=list)
    laws: dict[Node, Law] = field(default_factory=dict)  # each after those that its proof may need


def _may_have_laws(node: Node) -> bool:
    return not {"recursive", "predicate"}.isdisjoint(node.goal.traits)


def _likely_needs(lemma: Node, theory: _Theory) -> list[Node]:
    functions = lemma.goal.lists.get("equations", ())
    earlier = (other for other, each in theory.laws.items() if each.function in functions)
    return [other for other in earlier if theory.laws[other].kind in ("rule", "permutation", "members")][::-1]


class Modeller:
    def __init__(self, board: Board, lab: Lab, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._steps = [entry for entry in steps if entry.step.each.startswith(GROUP)]
        self._policy = board.run.adapter.section("modeller", ModellerPolicy)
        self._met: set[Node] = set()
        self._sought: set[Hole] = set()
        self._theories: dict[Hole, _Theory] = {}
        self._asked: set[Node] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        policy = self._policy
        if node.kind == "hole" and node not in self._met and self._steps and _may_have_laws(node):
            self._met.add(node)
            yield Move(GROUP, policy.cost, partial(self._seek, node), due=policy.due, counts_lemmas=True)
            if self._board.run.library.is_lasting:
                seek = partial(self._seek_if_stored, node)
                yield Move((GROUP, "stored"), policy.cost, seek, due=policy.stored_due, counts_lemmas=True)
        if (theory := self._theories.get(node.hole)) and node not in self._asked:
            self._asked.add(node)
            yield from self._moves_with(theory, node)

    def _moves_with(self, theory: _Theory, node: Node) -> Iterator[Move]:
        law, above = theory.laws.get(node), statements_above(self._board, node)
        is_translated = GROUP in node.history or not theory.laws.keys().isdisjoint(above)
        if not is_translated and not set(node.history) <= {"intro"}:
            return  # any other goal would have to elaborate the measures first
        is_goal = not is_translated and all(each.kind == "hole" for each in above)
        kind = f"{GROUP}_{law.proof}" if law else GROUP
        for entry in applicable([entry for entry in self._steps if entry.step.each == kind], node):
            cost = entry.step.cost + (0 if is_goal or is_translated else self._policy.aside_cost)
            # The goal has waited for its model, and by now its other routes have their shares.
            due = 0 if is_goal and cost <= 0 else math.inf
            run = partial(self._run, node, entry, theory, cost, is_goal)
            yield Move(entry.name, cost, run, blocking=law is not None, due=due, counts_lemmas=True)

    async def _seek_if_stored(self, node: Node) -> int:
        return await self._seek(node) if await self._board.shelf.has_laws(node) else 0

    async def _seek(self, node: Node) -> int:
        if node.hole in self._sought:
            return 0
        self._sought.add(node.hole)
        board, theory = self._board, _Theory()
        try:
            await self._adopt(node, theory, await self._lab.model(node.goal) or Model([], []))
            await self._adopt(node, theory, await board.document.query(node.goal, "missing_measures", None, Model))
            await self._adopt(node, theory, Model([], await self._lab.contents(node.goal, theory.measures)))
        except (Lost, Refused):
            return self._policy.effort
        if any(law.function for law in theory.laws.values()):
            self._theories[node.hole] = theory
            board.knowledge += 1
        return self._policy.effort

    async def _adopt(self, node: Node, theory: _Theory, model: Model) -> None:
        """A measure or a law that Lean refuses is left out, and so then is all that mentions it."""
        board, by = self._board, self._board.run.worker_name()
        namespace = "".join(f"{part}." for part in node.hole.command.namespace)
        for name, source in model.measures:
            try:
                if await board.define(name, source.replace(namespace, ""), near=node, by=by):
                    theory.measures.append(name)
            except BadStatement:
                continue
        for law in model.laws:
            try:
                lemma = await board.propose(law.statement.replace(namespace, ""), near=node, name=law.name, by=by)
            except BadStatement:
                continue
            if lemma.key != node.key:
                lemma.use = "rewrite" if law.kind == "rule" else "fact" if law.proof == "bound" else "law"
                lemma.likely_needs = _likely_needs(lemma, theory)
                theory.laws.setdefault(lemma, law)

    def _usable(self, node: Node, theory: _Theory) -> dict[Node, Law]:
        """The laws that come before any which waits for the node."""
        waiting = statements_above(self._board, node)
        earlier = itertools.takewhile(lambda each: each[0] not in waiting, theory.laws.items())
        return {lemma: law for lemma, law in earlier if lemma.state in ("open", "proved")}

    async def _run(self, node: Node, entry: SkillStep, theory: _Theory, cost: float, is_goal: bool) -> int:
        step, laws = entry.step, self._usable(node, theory)
        lists = {kind: [lemma.name for lemma, law in laws.items() if law.kind == kind] for kind in get_args(LawKind)}
        lists["measures"] = theory.measures
        lists["order"] = [law.order for law in laws.values() if law.order][-1:]
        if not all(map(lists.get, step.filled)):
            return 0
        slots = {"call": theory.laws[node].function} if node in theory.laws else {}
        tactic = Tactic.from_template(step.tactic, slots, {**node.goal.lists, **lists})
        result = await attempt_step(self._board, node, entry, tactic, list(laws), cost)
        if (route := result.route) and any(laws[lemma].function for lemma in route.lemmas):
            route.supersedes = max(route.supersedes, 0 if is_goal else step.supersedes)
            for case in route.subgoals:
                case.is_restatement |= is_goal
        elif route and is_goal:
            route.cost += self._policy.aside_cost
        return result.attempt.heartbeats
