"""Statistics of paired differences: two adapters, the same tasks."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median, stdev

import msgspec

from adapters.tasks import Rollout

Pair = tuple[Rollout, Rollout]  # before, after
_LEVELS = 24


class Gain(msgspec.Struct, frozen=True):
    """Mean scores, and the 95% bootstrap interval of their difference."""

    tasks: int
    before: float
    after: float
    low: float
    high: float
    effort: float | None = None  # after over before, on the tasks that both solve

    @property
    def mean(self) -> float:
        return self.after - self.before

    def __str__(self) -> str:
        interval = f"{100 * self.mean:+.0f} points, 95% interval {100 * self.low:+.0f} to {100 * self.high:+.0f}"
        effort = "" if self.effort is None else f"; {self.effort:.2f} times the effort where both solve"
        return f"{self.before:.0%} to {self.after:.0%} of {self.tasks} tasks ({interval}{effort})"


def pairs(before: Iterable[Rollout], after: Iterable[Rollout]) -> list[Pair]:
    return list(zip(before, after, strict=True))


def mean_score(rollouts: Sequence[Rollout]) -> float:
    return fmean(rollout.score for rollout in rollouts) if rollouts else 0.0


def per_task(paired: Iterable[Pair], measure: Callable[[Rollout, Rollout], float]) -> list[float]:
    """Repeats and duplicates of a task are one observation, not several."""
    groups: defaultdict[str, list[float]] = defaultdict(list)
    for before, after in paired:
        groups[before.task.fingerprint].append(measure(before, after))
    return [sum(group) / len(group) for group in groups.values()]


def score_gains(paired: Iterable[Pair]) -> list[float]:
    return per_task(paired, lambda before, after: after.score - before.score)


def savings(paired: Iterable[Pair]) -> list[float]:
    """Log ratios of effort. Only tasks that both solve count, or giving up at once would be a saving.

    The usual effort is added to each side, so that tasks which cost next to nothing either way do not decide.
    """
    solved = _both_solve(paired)
    usual = 1 + median([(old.cost.effort + new.cost.effort) / 2 for old, new in solved] or [0])
    return per_task(solved, lambda old, new: math.log((old.cost.effort + usual) / (new.cost.effort + usual)))


def effort_ratio(paired: Iterable[Pair]) -> float | None:
    solved = _both_solve(paired)
    before = sum(old.cost.effort for old, _ in solved)
    return sum(new.cost.effort for _, new in solved) / before if before else None


def _both_solve(paired: Iterable[Pair]) -> list[Pair]:
    return [(before, after) for before, after in paired if before.score >= 1 and after.score >= 1]


def z_score(differences: Sequence[float]) -> float:
    if len(differences) < 2 or not any(differences):
        return 0.0
    error = stdev(differences) / math.sqrt(len(differences))
    return fmean(differences) / error if error else math.copysign(math.inf, differences[0])


def p_value(differences: Sequence[float]) -> float:
    """The exact one-sided sign-flip test: how often would so large a sum arise if each sign were a coin's toss?"""
    largest = max(map(abs, differences), default=0.0)
    if not largest:
        return 1.0
    steps = [step for difference in differences if (step := round(_LEVELS * difference / largest))]
    unit = math.gcd(*steps)
    # The product of (1 + x^size) counts the subsets of each sum. It is held in one integer, `width` bits a term.
    width, counts = len(steps) + 1, 1
    for step in steps:
        counts += counts << (abs(step) // unit * width)
    observed = sum(step for step in steps if step > 0) // unit
    return (counts >> (observed * width)) % ((1 << width) - 1) / (1 << len(steps))


def interval(differences: Sequence[float], resamples: int = 1000) -> tuple[float, float]:
    if not any(differences):
        return 0.0, 0.0
    chance, size = random.Random(0), len(differences)
    means = sorted(sum(chance.choices(differences, k=size)) / size for _ in range(resamples))
    return means[resamples // 40], means[-1 - resamples // 40]


def gain(paired: Sequence[Pair]) -> Gain:
    before, after = per_task(paired, lambda old, _: old.score), per_task(paired, lambda _, new: new.score)
    return Gain(len(before), fmean(before), fmean(after), *interval(score_gains(paired)), effort_ratio(paired))


def share_interval(share: float, tasks: int) -> tuple[float, float]:
    """Wilson's 95% interval for one adapter's own score."""
    if not tasks:
        return 0.0, 1.0
    weight = 1.96**2 / tasks
    reach = math.sqrt(weight * (share * (1 - share) + weight / 4))
    return max(0.0, (share + weight / 2 - reach) / (1 + weight)), min(1.0, (share + weight / 2 + reach) / (1 + weight))
