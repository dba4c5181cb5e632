"""Learns the table `[order]`: what to add to each step's cost, on goals with which traits, so that less work is lost.

The evidence is the detours of searches that succeeded. If a step's cost rises by one against that of the step which
won, the schedule gives it 2^-sharpness of the work that it had. So the work lost is a sum of exponentials in the
shifts, and is lowered one shift at a time, as in boosting. No step is ever taken away.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import tomlkit

from adapters.adapter import COORDINATION, Adapter
from adapters.edits import Change, Edit
from adapters.tasks import Trace
from swarm.schedule import SearchPolicy
from swarm.workers.steps import ANY_GOAL, ORDER, Order, steps_of

LEAST_TASKS = 5  # that must speak of a shift
TELLING = 0.7  # a trait that is commoner than this, among a step's goals, says nothing that `any` does not
MOST_SHIFTS = 60  # in one edit
STRIDE = 0.3  # of a shift, each time that it is chosen
# The most that one edit moves a step on a goal, since the evidence is only about orders near the one that made it.
REACHES = (0.6, 0.3)
LATEST = 2.0  # for one step on one goal, over all trainings, so that a step which hard goals need still gets its turn
DOUBT = 0.004  # of all the work lost, counted both for and against every shift
TRAIT_DOUBT = 3  # times as much, for one that depends on a trait


@dataclass
class _Shift:
    """The detours where the step is the one that won, and those where it is the one that lost."""

    wins: list[int]
    losses: list[int]
    tasks: set[int]

    @property
    def size(self) -> int:
        return len(self.wins) + len(self.losses)


def order_edit(adapter: Adapter, traces: Sequence[Trace], reach: float = REACHES[0]) -> Edit | None:
    old = adapter.section(ORDER, Order)
    sharpness = adapter.section("search", SearchPolicy).sharpness
    rule = adapter.manifest.rule_for(COORDINATION)
    names = (entry.name for entry in steps_of(adapter) if "." not in entry.name)
    movable = {name for name in names if rule and not rule.fixes(f"{ORDER}.{name}.{ANY_GOAL}")}
    learned = fit(traces, movable, old, sharpness, reach)
    changes = []
    for name, shifts in sorted(learned.items()):
        sums = {trait: old.get(name, {}).get(trait, 0) + shifts.get(trait, 0) for trait in old.get(name, {}) | shifts}
        table = tomlkit.inline_table()
        table.update({trait: round(amount, 1) for trait, amount in sums.items() if round(amount, 1)})
        changes.append(Change("set", COORDINATION, table.as_string(), f"{ORDER}.{name}"))
    title = f"reorder {len(changes)} steps by the work that they lost"
    return Edit(title, tuple(changes), "wrong order") if changes else None


def fit(traces: Sequence[Trace], steps: Collection[str], old: Order, sharpness: float, reach: float) -> Order:
    shifts = defaultdict[tuple[str, str], _Shift](lambda: _Shift([], [], set()))
    weights: list[float] = []
    earlier: list[tuple[float, float]] = []
    for task, trace in enumerate(traces):
        # Between counting work, where one long search would decide everything, and counting tasks.
        scale = (1 + sum(move.work for move in trace.moves)) ** -0.3
        for detour in (detour for detour in trace.detours if detour.action != detour.instead):
            traits = (ANY_GOAL, *detour.traits)
            for trait in traits:
                shifts[detour.instead, trait].wins.append(len(weights))
                shifts[detour.action, trait].losses.append(len(weights))
                shifts[detour.instead, trait].tasks.add(task)
                shifts[detour.action, trait].tasks.add(task)
            weights.append(scale * detour.work)
            won, lost = (sum(old.get(s, {}).get(t, 0) for t in traits) for s in (detour.instead, detour.action))
            earlier.append((won, lost))
    usable = {
        (step, trait): shift
        for (step, trait), shift in shifts.items()
        if step in steps and len(shift.tasks) >= LEAST_TASKS
        if trait == ANY_GOAL or shift.size <= TELLING * shifts[step, ANY_GOAL].size
    }
    return (
        _boost(usable, np.array(weights), np.array(earlier, float), sharpness, reach) if usable and any(weights) else {}
    )


def _boost(
    shifts: dict[tuple[str, str], _Shift], work: np.ndarray, earlier: np.ndarray, sharpness: float, reach: float
) -> Order:
    learned: Order = defaultdict(dict)
    places = {key: (np.array(s.wins, dtype=int), np.array(s.losses, dtype=int)) for key, s in shifts.items()}
    moved, doubt, factor = np.zeros_like(earlier), DOUBT * work.sum(), 2 ** (sharpness * STRIDE)

    def saving(key: tuple[str, str], sign: int) -> float:
        wins, losses = places[key]
        extra = doubt * (1 if key[1] == ANY_GOAL else TRAIT_DOUBT)
        held = 2 ** (sharpness * learned.get(key[0], {}).get(key[1], 0))
        as_winner, as_loser = work[wins].sum() + extra * held, work[losses].sum() + extra / held
        saved = float(as_winner * (1 - factor**sign) + as_loser * (1 - factor**-sign))
        if saved <= 0:
            return 0
        after = np.concatenate([moved[wins, 0], moved[losses, 1]]) + sign * STRIDE
        total = after + np.concatenate([earlier[wins, 0], earlier[losses, 1]])
        is_too_far = (sign * after).max() > reach + 1e-9 or (sign > 0 and total.max() > LATEST)
        return 0 if is_too_far else saved

    choices = [(key, sign) for key in places for sign in (-1, 1)]
    while sum(map(len, learned.values())) < MOST_SHIFTS:
        savings = {choice: saving(*choice) for choice in choices}
        key, sign = max(savings, key=savings.__getitem__)
        if savings[key, sign] <= doubt / 20:
            break
        wins, losses = places[key]
        work[wins] *= factor**sign
        work[losses] /= factor**sign
        moved[wins, 0] += sign * STRIDE
        moved[losses, 1] += sign * STRIDE
        learned[key[0]][key[1]] = learned[key[0]].get(key[1], 0) + sign * STRIDE
    return dict(learned)
