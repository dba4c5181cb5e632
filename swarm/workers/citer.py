"""Runs the steps with `each = "stored"`, which cite the library's lemmas. With none to cite, the search is unchanged.

Such a step may use the lists `{oriented}` (safe for `simp`), `{orderings}` (rules that only reorder), `{facts}` (for
`grind`) and `{laws}` (likewise, but costly).
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from swarm.board import Board
from swarm.plan import Node
from swarm.tactic import Tactic, slots_of
from swarm.workers.prover import definitions_of
from swarm.workers.steps import SkillStep, applicable
from swarm.workers.worker import Move

USES = {"oriented": "rewrite", "orderings": "permutation", "facts": "fact", "laws": "law"}


class Citer:
    def __init__(self, board: Board, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._steps = [entry for entry in steps if entry.step.each == "stored"]
        self._offered: dict[Node, int] = {}  # how many lemmas had been served by then
        self._tried: set[tuple[Node, SkillStep, str]] = set()

    def moves(self, node: Node) -> Iterator[Move]:
        offered = self._board.shelf.offered
        if self._offered.get(node, 0) == len(offered):
            return
        self._offered[node] = len(offered)
        known = definitions_of(node)
        lemmas = [
            lemma
            for lemma in self._board.lemmas_for(node)
            if lemma in offered and lemma is not node and definitions_of(lemma) <= known
        ]
        lists = {slot: [lemma for lemma in lemmas if lemma.use == use] for slot, use in USES.items()}
        for entry in applicable(self._steps, node):
            if all(map(lists.get, entry.step.filled)):
                wanted = {slot: lists[slot] for slot in slots_of(entry.step.tactic) if slot in lists}
                cost = entry.step.cost + node.history.count(entry.group) * entry.step.repeat_cost
                yield Move((entry.name, len(offered)), cost, partial(self._run, node, entry, wanted, cost))

    async def _run(self, node: Node, entry: SkillStep, lists: Mapping[str, Sequence[Node]], cost: float) -> int:
        board, step = self._board, entry.step
        lists = {slot: [lemma for lemma in listed if lemma.is_citable] for slot, listed in lists.items()}
        names = {slot: [lemma.name for lemma in listed] for slot, listed in lists.items()}
        tactic = Tactic.from_template(step.tactic, {}, {**node.goal.lists, **names})
        if (node, entry, str(tactic)) in self._tried:
            return 0
        self._tried.add((node, entry, str(tactic)))
        result = await board.attempt(
            node,
            tactic,
            by=board.run.worker_name(),
            step=entry.name,
            group=entry.group,
            lemmas=[lemma for listed in lists.values() for lemma in listed],
            heartbeats=step.heartbeats,
            closes=step.closes,
            cost=cost,
        )
        if (route := result.route) and route.lemmas:
            route.supersedes = max(route.supersedes, step.supersedes)
            self._tried.update((case, entry, str(tactic)) for case in route.subgoals)
        return result.attempt.heartbeats
