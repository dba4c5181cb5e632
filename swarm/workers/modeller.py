"""Proves a goal about a user's own numerals as arithmetic, through a measure that the lab finds.

The steps with `each = "model"` prove the goal. Those with `each = "model_bound"`, `"model_injective"` and
`"model_function"` prove the measure's laws, the last about the function `{call}`. They may use the lists `{measures}`,
and the laws so far as `{bound}`, `{injective}` and `{function}`.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from lean_project.document import BadStatement
from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.lab.client import Lab
from swarm.lab.messages import Model
from swarm.plan import Node
from swarm.tactic import Tactic
from swarm.workers.attempts import attempt_step
from swarm.workers.librarian import Librarian
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move


class ModellerPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    effort: int = 100  # that looking for a measure counts for, in heartbeats
    due: int = 2500  # the heartbeats spent on the goal after which it waits no longer; a direct proof reads better


class Modeller:
    def __init__(self, board: Board, lab: Lab, librarian: Librarian, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._lab = lab
        self._librarian = librarian
        self._steps = [entry for entry in steps if entry.step.each.startswith("model")]
        self._policy = board.run.adapter.section("modeller", ModellerPolicy)
        self._asked: set[Node] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        if node not in self._asked:
            self._asked.add(node)
            if steps := applicable(self._of_kind("model"), node):
                yield Move("model", steps[0].step.cost, partial(self._run, node, steps), due=self._policy.due)

    def _of_kind(self, kind: str) -> list[SkillStep]:
        return [entry for entry in self._steps if entry.step.each == kind]

    async def _run(self, node: Node, steps: Sequence[SkillStep]) -> int:
        try:
            model = await self._lab.model(node.goal)
            return self._policy.effort + (await self._use(node, steps, model) if model else 0)
        except (Lost, Refused, BadStatement):
            return self._policy.effort

    async def _use(self, node: Node, steps: Sequence[SkillStep], model: Model) -> int:
        board, by, effort = self._board, self._board.run.worker_name(), 0
        namespace = "".join(f"{part}." for part in node.hole.command.namespace)
        for name, source in model.measures:
            if not await board.define(name, source.replace(namespace, ""), near=node, by=by):
                return 0
        lists = {"measures": [name for name, _ in model.measures], "bound": [], "injective": [], "function": []}
        lemmas: list[Node] = []

        async def prove(goal: Node, entries: Sequence[SkillStep], call: str = "") -> None:
            nonlocal effort
            for entry in entries if goal.is_open else ():
                tactic = Tactic.from_template(entry.step.tactic, {"call": call}, {**goal.goal.lists, **lists})
                result = await attempt_step(board, goal, entry, tactic, lemmas, cost=0)
                effort += result.attempt.heartbeats
                if result.route:
                    break

        for law in model.laws:
            lemma = await board.propose(law.statement.replace(namespace, ""), near=node, name=law.name, by=by)
            lemma.use = {"function": "rewrite", "bound": "fact"}.get(law.kind, "law")
            effort += await self._librarian.recall(lemma)
            await prove(lemma, self._of_kind(f"model_{law.kind}"), law.function)
            lemmas.append(lemma)
            lists[law.kind].append(lemma.name)
        await prove(node, steps)
        return effort
