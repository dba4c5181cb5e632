"""Decides whether a version replaces the adapter that training began with. No evolver or teacher has a say."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import msgspec

from adapters import paired
from adapters.paired import Pair

# The chance of accepting a useless change is under 5%: half for a gain in score, half for a saving.
ALPHA = 0.025
LEAST_SAVING = 0.1
REGRESSION_Z = -1.96


class Decision(msgspec.Struct, frozen=True):
    accepted: bool
    reason: str


@dataclass(frozen=True)
class Evidence:
    """About a candidate that has passed the manifest's checks."""

    changed: Collection[str]
    validation: Sequence[Pair]
    earlier: Sequence[Pair]  # training families, and any that the user asked to keep
    tried: int  # how many candidates have been measured on validation, this one included


Gate = Callable[[Evidence], Decision]


def fired(changed: Collection[str], pairs: Sequence[Pair]) -> bool:
    """A changed file took part in a rollout that then went differently."""
    return any(
        any(path in changed for path in (*before.trace.used, *after.trace.used))
        and (before.trace.output, before.trace.moves) != (after.trace.output, after.trace.moves)
        for before, after in pairs
    )


def regressed(pairs: Sequence[Pair]) -> str | None:
    families: defaultdict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        families[f"the family {pair[0].task.family}"].append(pair)
    families["the earlier families together"] = list(pairs)
    for name, members in families.items():
        gains = paired.score_gains(members)
        if sum(gains) < 0 and paired.z_score(gains) <= REGRESSION_Z:
            return name
    return None


def cheaper(pairs: Sequence[Pair]) -> bool:
    ratio = paired.effort_ratio(pairs)
    return sum(paired.score_gains(pairs)) >= 0 and ratio is not None and ratio <= 1 - LEAST_SAVING


def significant(evidence: Evidence) -> Decision:
    if not fired(evidence.changed, evidence.validation):
        return Decision(False, "its change never fired on validation")
    if family := regressed(evidence.earlier):
        return Decision(False, f"{family} regressed")
    level = ALPHA / evidence.tried
    bar = f"{level:.2g} for {evidence.tried} tried"
    gains = paired.score_gains(evidence.validation)
    tally = (
        f"better on {sum(gain > 0 for gain in gains)} and worse on {sum(gain < 0 for gain in gains)} of {len(gains)}"
    )
    if (p := paired.p_value(gains)) <= level:
        return Decision(True, f"{tally} (p = {p:.2g}, within {bar})")
    if cheaper(evidence.validation) and (p_saving := paired.p_value(paired.savings(evidence.validation))) <= level:
        return Decision(True, f"{tally}, with less effort (p = {p_saving:.2g}, within {bar})")
    return Decision(False, f"{tally}, which could be chance (p = {p:.2g}, over {bar})")


def positive(evidence: Evidence) -> Decision:
    """Any net gain. For task sets too small to show significance."""
    total = sum(paired.score_gains(evidence.validation))
    accepted = fired(evidence.changed, evidence.validation) and (total > 0 or cheaper(evidence.validation))
    return Decision(accepted, f"a net gain of {total:+g} tasks on validation, not tested for significance")


def none(evidence: Evidence) -> Decision:
    return Decision(True, "the gate is off")


GATES: dict[str, Gate] = {"significant": significant, "positive": positive, "none": none}
