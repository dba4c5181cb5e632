"""What a set of traces says about each step: how often it paid off, on which goals, and for how much work."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from adapters.tasks import Move, Trace
from swarm.training.invention import joined
from swarm.workers.steps import Step

ENOUGH_WINS = 4  # before a step's budget is cut
CHEAP_WORK = 50
LEAST_COST = -1.5  # of a cheap step that always wins; the other workers' moves start at about 1


def with_room(work: int) -> int:
    return 100 * max(2, math.ceil(3 * work / 100))


@dataclass
class Tally:
    wins: list[Move] = field(default_factory=list)
    losses: list[Move] = field(default_factory=list)
    tries_in_proofs: int = 0  # in searches that succeeded; those that fail try everything alike

    @property
    def tries(self) -> int:
        return len(self.wins) + sum(move.count for move in self.losses)

    @property
    def wasted(self) -> int:
        return sum(move.work for move in self.losses)

    def cost(self) -> float:
        """A unit of cost halves a step's share of the search, so the odds and the work enter as logarithms."""
        chance = (len(self.wins) + 0.5) / (self.tries_in_proofs + 1)
        work = (self.wasted + sum(move.work for move in self.wins)) / max(self.tries, 1)
        return LEAST_COST + round(2 * (-math.log2(chance) + 0.5 * math.log2(max(work / CHEAP_WORK, 1)))) / 2

    def heartbeats(self, present: int) -> int:
        """Fitted to the dearest win, which also raises a limit that wins come close to."""
        needed = with_room(max((move.work for move in self.wins), default=0))
        return needed if len(self.wins) >= ENOUGH_WINS else max(needed, present)

    def fitted(self, step: Step) -> Step:
        return replace(step, cost=self.cost(), heartbeats=self.heartbeats(step.heartbeats))


def tally(traces: Iterable[Trace]) -> defaultdict[str, Tally]:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for trace in traces:
        for move in trace.moves:
            entry = tallies[move.action]
            (entry.wins if move.useful else entry.losses).append(move)
            entry.tries_in_proofs += move.count * trace.finished
    return tallies


def combinations(trace: Trace, steps: Mapping[str, Step]) -> Iterator[tuple[Step, int]]:
    """For each part of the proof that one tactic could do, that tactic and the work that the part took."""
    children = defaultdict(list)
    for position, move in enumerate(trace.moves):
        if move.after is not None:
            children[move.after].append(position)
    folded: dict[int, tuple[Step, int]] = {}
    for position, move in reversed(list(enumerate(trace.moves))):  # a move comes before those that continue it
        step = steps.get(move.action)
        if step is None or not move.useful or any(child not in folded for child in children[position]):
            continue
        below = [folded[child] for child in children[position]]
        followers = sorted({part.tactic: part for part, _ in below}.values(), key=lambda s: (s.heartbeats, s.tactic))
        work = move.work + sum(work for _, work in below)
        if not below:
            folded[position] = step, work
        elif whole := joined(step, followers):
            folded[position] = whole, work
            yield whole, work
