"""EvoHarness-RL's cost-aware reward, and the advantages that GRPO makes of it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, stdev

from adapters.policy.turns import Turn

WIN = 10
PENALTY = 0.1
MOST_REPEATS = 10


def curiosity(updates: int, horizon: int) -> float:
    """The weight of variety in actions, which falls from 1 to 0 on a cosine."""
    return (1 + math.cos(math.pi * min(updates, horizon) / horizon)) / 2 if horizon else 0.0


def reward(won: bool, turns: Sequence[Turn], limit: int, weight: float) -> float:
    variety = len({turn.verb for turn in turns}) / max(len(turns), 1)
    # The same action in a new situation is no repeat.
    repeats = sum((a.question.prompt, a.action) == (b.question.prompt, b.action) for a, b in pairwise(turns))
    faults = min(repeats, MOST_REPEATS) + sum(not turn.valid for turn in turns)
    return won * (WIN + max(0, limit - len(turns)) / limit) + weight * variety - PENALTY * faults


def advantages(rewards: Sequence[float]) -> list[float]:
    """Of the rollouts of one task."""
    if len(set(rewards)) < 2:
        return [0.0] * len(rewards)
    mean, spread = fmean(rewards), stdev(rewards) + 1e-4
    return [(value - mean) / spread for value in rewards]
