"""The teacher that needs no model. It experiments on failed goals, and reads skills out of the proofs that it finds."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from adapters.adapter import Adapter
from adapters.edits import Change, Edit, apply, skill
from adapters.tasks import Trace
from adapters.teaching import Brief
from swarm.training import invention
from swarm.training.invention import VOCABULARY, as_toml, identity, tag
from swarm.training.ordering import REACHES, order_edit
from swarm.training.settings_miner import setting_edits
from swarm.training.tallies import combinations, tally, with_room
from swarm.training.tuning import TUNING, tuning_edit
from swarm.workers.steps import Step, steps_of

PROBE = "experiment"
MANY_FAILURES = 0.2  # of the tasks
PROBED_GOALS, INVENTIONS, HINTS, MOST_COMBINATIONS = 12, 5, 12, 3


@dataclass(frozen=True)
class Miner:
    hints: Sequence[Step] = ()  # steps that proved something in earlier runs

    async def propose(self, brief: Brief) -> list[Edit]:
        chance = random.Random(brief.seed)
        traces = [rollout.trace for rollout in brief.evidence]
        own = _Findings(brief.adapter, traces)
        edits: list[Edit] = []
        failed_before = {lesson.edit.key for lesson in brief.lessons if not lesson.kept}
        if "coordination" in brief.areas:
            # What the traces say of steps holds only under the settings that made them, so those are settled first.
            has_failed = any(lesson.edit.why == TUNING and not lesson.kept for lesson in brief.lessons)
            if not has_failed and (tuned := await tuning_edit(brief, chance)):
                return [tuned]
            orders = (order_edit(brief.adapter, traces, reach) for reach in REACHES)
            edits += islice((order for order in orders if order and order.key not in failed_before), 1)
        if "skills" in brief.areas:
            edits += [*own.combined(), *own.budgets()] if traces else [_guess(chance)]
        edits = [edit for edit in edits if edit.key not in failed_before]
        # Experiments are dear. They come first while much fails, and otherwise only when there is nothing else to try.
        failing = sum(not trace.finished for trace in traces) >= MANY_FAILURES * len(traces)
        if "skills" in brief.areas and (failing or len(edits) < brief.count):
            found = await self._missing_steps(brief, list(own.steps.values()), chance)
            edits = found + edits if failing else edits + found
        if "coordination" in brief.areas and (traces or not edits):
            edits += setting_edits(brief.adapter, traces, chance)
        return [edit for edit in edits if edit.key not in failed_before]

    async def _missing_steps(self, brief: Brief, own: Sequence[Step], chance: random.Random) -> list[Edit]:
        failed = list(dict.fromkeys(rollout.task for rollout in brief.evidence if not rollout.trace.finished))
        if not failed or not (unknown := self._experiments(brief, own, chance)):
            return []
        probe = apply(brief.adapter, [Edit("", skill(PROBE, "An experiment", "", as_toml(unknown)))])
        rollouts = await brief.trial(probe, chance.sample(failed, min(PROBED_GOALS, len(failed))))
        return list(_Findings(probe, [rollout.trace for rollout in rollouts]).missing())

    def _experiments(self, brief: Brief, own: Sequence[Step], chance: random.Random) -> list[Step]:
        """Single tactics that the adapter lacks and, once it has some, new ones made from both."""
        hints = [*self.hints, *invention.quoted(invention.code_spans(brief.notes))]
        steps = [*VOCABULARY.steps, *chance.sample(hints, min(HINTS, len(hints)))]
        steps += invention.invented([*own, *VOCABULARY.steps], INVENTIONS, chance) if own else []
        known = set(map(identity, own))
        return _distinct([step for step in steps if identity(step) not in known])


@dataclass(frozen=True)
class _Findings:
    adapter: Adapter
    traces: Sequence[Trace]

    @cached_property
    def steps(self) -> Mapping[str, Step]:
        return {entry.name: entry.step for entry in steps_of(self.adapter)}

    def missing(self) -> Iterator[Edit]:
        """The experimental steps that are part of a proof."""
        tallies = tally(self.traces)
        won = [name for name in self.steps if name.startswith(f"{PROBE}/") and tallies[name].wins]
        if won:
            yield _new_skill("steps", "no step applies", [tallies[name].fitted(self.steps[name]) for name in won])

    def combined(self) -> Iterator[Edit]:
        """Sequences that recur in proofs, each as one step, which saves the search between its parts."""
        known, seen = set(map(identity, self.steps.values())), Counter[tuple[object, ...]]()
        found: defaultdict[tuple[object, ...], list[tuple[Step, int]]] = defaultdict(list)
        for trace in self.traces:
            made = [(step, work) for step, work in combinations(trace, self.steps) if identity(step) not in known]
            seen.update(list(dict.fromkeys(identity(step) for step, _ in made)))
            for step, work in made:
                found[identity(step)].append((step, work))
        steps = [
            replace(
                found[key][0][0],
                cost=found[key][0][0].cost - 1,
                heartbeats=with_room(max(work for _, work in found[key])),
            )
            for key, proofs in seen.most_common(MOST_COMBINATIONS)
            if proofs > 1
        ]
        if steps:
            yield _new_skill("combined", "long search", _distinct(steps))

    def budgets(self) -> Iterator[Edit]:
        """A limit is cut only for a step that is tried again with more, so that a longer search loses no proof."""
        tallies, changes = tally(self.traces), []
        for name, step in self.steps.items():
            fitted = tallies[name].heartbeats(step.heartbeats)
            if 2 * fitted >= 3 * step.heartbeats or (step.retries and 3 * fitted <= 2 * step.heartbeats):
                changes += [_set(name, "heartbeats", str(fitted))] if tallies[name].wins else []
        if changes:
            yield Edit(f"fit the heartbeats of {len(changes)} steps to their wins", tuple(changes), "wrong budget")


def _guess(chance: random.Random) -> Edit:
    """With no evidence, as in random search."""
    known = [step for step in VOCABULARY.steps if not step.needs]
    steps = chance.sample(known, chance.randint(1, 3)) + invention.invented(known, chance.randint(0, 1), chance)
    return _new_skill("guess", "a guess", _distinct([replace(step, cost=chance.randint(0, 8) / 2) for step in steps]))


def _distinct(steps: Sequence[Step]) -> list[Step]:
    """Each under a name of its own."""
    named: dict[str, Step] = {}
    for step in {(identity(step), step.when): step for step in steps}.values():
        name = step.name if step.name not in named else f"{step.name}_{tag(step.tactic)}"
        named[name] = replace(step, name=name)
    return list(named.values())


def _new_skill(kind: str, why: str, steps: Sequence[Step]) -> Edit:
    table, names = as_toml(steps), ", ".join(step.name for step in steps)
    lines = [f"- `{step.tactic}`" + f" on goals that are {' and '.join(step.when)}" * bool(step.when) for step in steps]
    prose = "\n".join(["These have paid off before. A name in braces stands for what the goal offers.", "", *lines])
    return Edit(f"learn {names}", skill(f"{kind}-{tag(table)}", f"Tactics to try: {names}"[:300], prose, table), why)


def _set(step: str, key: str, value: str) -> Change:
    folder, _, name = step.partition("/")
    return Change("set", f"skills/{folder}/steps.toml", value, f"steps.{name}.{key}")
