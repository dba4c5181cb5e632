"""Runs the adapter's steps: closes goals, and splits them into routes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct

from lean_project.messages import Choice
from lemma_store import events
from swarm.board import Board, Premise
from swarm.plan import Node
from swarm.tactic import Tactic, slots_of
from swarm.workers.attempts import attempt_step
from swarm.workers.step_lemmas import lemmas_of
from swarm.workers.steps import SkillStep, applicable, available
from swarm.workers.worker import Move

_NO_CHOICE = Choice("", {}, 0)


class ProverPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    choices: int = 6  # of one kind, for one step
    rank_cost: float = 0.25  # for each better choice of the same kind
    again_cost: float = 0.8  # for each doubling of the times that a step was offered because more is known
    retry_factor: int = 5
    retry_cost: float = 3.5
    most_heartbeats: int = 100_000  # half of Lean's default, so that a proof has room to spare
    lemmas: int = 40  # proved helpers that one tactic is given


class Prover:
    def __init__(self, board: Board, steps: Sequence[SkillStep]) -> None:
        self._board = board
        self._steps = steps
        self._policy = board.run.adapter.section("prover", ProverPolicy)
        self._slots = {entry: slots_of(entry.step.tactic) for entry in steps}
        self._spent: dict[Node, dict[tuple[str, bool], float]] = defaultdict(dict)  # heartbeats that did not suffice
        self._retries: dict[Node, list[Move]] = defaultdict(list)
        self._offered: dict[Node, int] = {}
        self._offers: Counter[Node] = Counter()
        for slot, use in (("lemmas", "rewrite"), ("orderings", "permutation"), ("proved_facts", "fact")):
            board.sources[slot] = partial(self._proved_lemmas, use)
        board.listeners.append(self._notice)

    @classmethod
    async def create(cls, board: Board, steps: Sequence[SkillStep]) -> "Prover":
        return cls(board, await available(steps, board.document))

    def moves(self, node: Node) -> Iterator[Move]:
        yield from self._retries.pop(node, ())
        board = self._board
        if self._offered.get(node) == board.knowledge:
            return
        is_first = node not in self._offered
        self._offered[node] = board.knowledge
        self._offers[node] += 1
        for entry in applicable(self._steps, node):
            step, uses = entry.step, node.history.count(entry.group)
            if not (is_first or any(slot in board.sources for slot in self._slots[entry])):
                continue
            for rank, choice in enumerate(self._choices(node, step.each)):
                cost = step.cost + choice.penalty + rank * self._policy.rank_cost + uses * step.repeat_cost
                cost += self._policy.again_cost * math.log2(self._offers[node])
                yield Move((entry.name, rank), cost, partial(self._run, node, entry, choice, cost, step.heartbeats))

    def _choices(self, node: Node, kind: str) -> list[Choice]:
        if not kind:
            return [_NO_CHOICE]
        offered = [choice for choice in node.goal.choices if choice.kind == kind]
        return sorted(offered, key=lambda choice: choice.penalty)[: self._policy.choices]

    async def _run(self, node: Node, entry: SkillStep, choice: Choice, cost: float, heartbeats: int) -> int:
        step, board = entry.step, self._board
        served = {slot: await board.sources[slot](node) for slot in self._slots[entry] if slot in board.sources}
        served["lemma"] = [Premise(lemma.name, lemma) for lemma in await lemmas_of(board, node, step, choice.slots)]
        rules = (lemma for lemma in node.inherited if lemma.use == "rewrite" and lemma.state in ("open", "proved"))
        served["inherited"] = [Premise(lemma.name, lemma) for lemma in rules if "inherited" in self._slots[entry]]
        lists: Mapping[str, Sequence[str]] = {
            **node.goal.lists,
            **{s: [p.text for p in ps] for s, ps in served.items()},
        }
        if not all(map(lists.get, step.filled)):
            return 0
        tactic = Tactic.from_template(step.tactic, choice.slots, lists)
        key, spent = (str(tactic), step.closes), self._spent[node]
        heartbeats = min(heartbeats, self._policy.most_heartbeats)
        if max(spent.get(key, 0), spent.get((key[0], False), 0)) >= heartbeats:
            return 0
        spent[key] = math.inf
        lemmas = list(dict.fromkeys(p.lemma for premises in served.values() for p in premises if p.lemma))
        result = await attempt_step(board, node, entry, tactic, lemmas, cost, heartbeats)
        if result.route and not result.route.leans and not result.route.is_unfounded:
            result.route.supersedes = max(result.route.supersedes, step.supersedes)
        if result.attempt.outcome == "timeout":
            spent[key] = heartbeats
            if step.retries and heartbeats < self._policy.most_heartbeats:
                more, later = heartbeats * self._policy.retry_factor, cost + self._policy.retry_cost
                self._retries[node].append(
                    Move((*key, more), later, partial(self._run, node, entry, choice, later, more))
                )
        return result.attempt.heartbeats

    async def _proved_lemmas(self, use: str, node: Node) -> list[Premise]:
        known = definitions_of(node)
        proved = (lemma for lemma in self._board.lemmas_for(node) if lemma.state == "proved" and lemma.use == use)
        return [Premise(lemma.name, lemma) for lemma in proved if definitions_of(lemma) <= known][
            -self._policy.lemmas :
        ]

    def _notice(self, event: events.Event) -> None:
        if isinstance(event, events.Proved) and self._board.plan.nodes[event.node].kind == "lemma":
            self._board.knowledge += 1


def definitions_of(node: Node) -> set[str]:
    return {*node.goal.lists.get("wrappers", ()), *node.goal.lists.get("equations", ())}
