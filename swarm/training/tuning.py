"""Tunes how the search shares out its effort. No trace says what another setting would have done, so each is tried."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from adapters.adapter import COORDINATION, Adapter
from adapters.edits import Change, Edit, apply
from adapters.tasks import Rollout
from adapters.teaching import Brief
from swarm.training.settings_miner import scaled

TUNING = "effort spread badly"  # the cause that its edits give
LONG_SEARCH = 2000  # heartbeats; a shorter one has too few choices for the settings to matter
LEAST_SOLVED, MOST_SOLVED, MOST_FAILED = 8, 28, 14  # long searches to try each setting on
LEAST_GAIN = 0.015  # in the mean logarithm of effort


@dataclass(frozen=True)
class Dial:
    key: str
    stride: float  # a factor; the direction that is tried first
    low: float
    high: float


# None of them changes how work is counted, or a saving could be one on paper only.
DIALS = (
    Dial("search.sharpness", 1.5, 1, 3.5),  # more suits short searches, but loses proofs that take long
    Dial("search.outlined", 0.5, 0.12, 1),
    Dial("search.progress_bonus", 1.6, 0.3, 3),
    Dial("refuter.delay", 2, 0.5, 4),
    Dial("search.decisive_lemma", 1.25, 0.5, 1),
    Dial("search.quantum", 2, 20, 320),
    Dial("search.other_lemma", 0.5, 0.06, 1),
    Dial("prover.rank_cost", 2, 0.1, 1),
)


async def tuning_edit(brief: Brief, chance: random.Random) -> Edit | None:
    """Each dial in turn is moved for as long as that helps."""
    long = [rollout for rollout in brief.evidence if rollout.cost.effort >= LONG_SEARCH]
    solved, failed = ([each for each in long if each.trace.finished == finished] for finished in (True, False))
    if len(solved) < LEAST_SOLVED:
        return None
    sample = chance.sample(solved, min(MOST_SOLVED, len(solved))) + chance.sample(failed, min(MOST_FAILED, len(failed)))
    tasks, failure = [rollout.task for rollout in sample], 2 * max(rollout.cost.effort for rollout in long)

    def loss(rollouts: Sequence[Rollout]) -> float:
        return fmean(math.log(1 + (each.cost.effort if each.trace.finished else failure)) for each in rollouts)

    best, least = brief.adapter, loss(sample)
    chosen: dict[str, Change] = {}
    for dial in DIALS:
        for stride in (dial.stride, 1 / dial.stride):
            while change := _turned(best, dial, stride):
                candidate = apply(best, [Edit("", (change,))])
                if (tried := loss(await brief.trial(candidate, tasks))) > least - LEAST_GAIN:
                    break
                best, least, chosen[dial.key] = candidate, tried, change
            if dial.key in chosen:
                break
    title = "set " + ", ".join(f"{change.at} to {change.text}" for change in chosen.values())
    return Edit(title, tuple(chosen.values()), TUNING) if chosen else None


def _turned(adapter: Adapter, dial: Dial, stride: float) -> Change | None:
    rule, value = adapter.manifest.rule_for(COORDINATION), scaled(adapter, dial.key, stride)
    is_allowed = rule and not rule.fixes(dial.key) and dial.low <= value <= dial.high
    return Change("set", COORDINATION, str(value), dial.key) if is_allowed else None
