"""Runs the steps with `each = "stored"`, which cite the library's lemmas. With none to cite, the search is unchanged.

Such a step may use the lists `{oriented}` (safe for `simp`), `{orderings}` (rules that only reorder), `{facts}` (for
`grind`) and `{laws}` (likewise, but costly).
"""

from collections.abc import Iterator, Sequence
from functools import partial

from lean_project.server import Lost, Refused
from swarm.board import Board
from swarm.plan import Node
from swarm.tactic import Tactic, slots_of
from swarm.workers.attempts import attempt_step
from swarm.workers.prover import definitions_of
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move

USES = {"oriented": "rewrite", "orderings": "permutation", "facts": "fact", "laws": "law"}
MOST_FACTS = 8


class Citer:
    def __init__(self, board: Board, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._steps = [entry for entry in steps if entry.step.each == "stored"]
        self._offered: dict[Node, int] = {}  # how many lemmas had been served by then
        self._tried: set[tuple[Node, str]] = set()
        self._joints: dict[Node, set[int]] = {}

    def moves(self, node: Node) -> Iterator[Move]:
        count = len(self._board.shelf.offered)
        if self._offered.get(node, 0) != count:
            self._offered[node] = count
            for entry in applicable(self._steps, node):
                cost = entry.step.cost + node.history.count(entry.group) * entry.step.repeat_cost
                yield Move(entry.name, cost, partial(self._run, node, entry, cost))

    async def _lists(self, node: Node, entry: SkillStep) -> dict[str, list[Node]] | None:
        """None unless the goal has what it takes to use one lemma of each list that must be `filled`."""
        board, known = self._board, definitions_of(node)
        offered = board.shelf.offered
        lemmas = [
            lemma
            for lemma in board.lemmas_for(node)
            if lemma in offered and lemma.is_citable and lemma is not node and definitions_of(lemma) <= known
        ]
        if lemmas and node not in self._joints:
            try:
                self._joints[node] = await board.document.query(node.goal, "joints", None, set[int])
            except (Lost, Refused):
                return None
        lists = {}
        for slot in USES.keys() & slots_of(entry.step.tactic):
            listed = [lemma for lemma in lemmas if offered[lemma].use == USES[slot]]
            triggered = [lemma for lemma in listed if self._joints[node].issuperset(offered[lemma].triggers)]
            if slot in entry.step.filled and not triggered:
                return None
            # One rewrite leads to another, and an idle rule costs `simp` little.
            lists[slot] = listed if slot in ("oriented", "orderings") else triggered[:MOST_FACTS]
        return lists

    async def _run(self, node: Node, entry: SkillStep, cost: float) -> int:
        board, step = self._board, entry.step
        is_simplified = any(route.is_alive and route.supersedes and len(route.cases) == 1 for route in node.routes)
        if is_simplified or not (lists := await self._lists(node, entry)):
            return 0
        names = {slot: [lemma.name for lemma in listed] for slot, listed in lists.items()}
        tactic = Tactic.from_template(step.tactic, {}, {**node.goal.lists, **names})
        if (node, str(tactic)) in self._tried:
            return 0
        self._tried.add((node, str(tactic)))
        lemmas = [lemma for slot in sorted(lists) for lemma in lists[slot]]
        result = await attempt_step(board, node, entry, tactic, lemmas, cost)
        if (route := result.route) and route.lemmas:
            route.supersedes = max(route.supersedes, step.supersedes)
            self._tried.update((case, str(tactic)) for case in route.subgoals)
        return result.attempt.heartbeats
