"""The miner's edits to coordination.toml."""

import random
from collections.abc import Iterator, Sequence
from typing import get_type_hints

from adapters.adapter import COORDINATION, Adapter
from adapters.edits import Change, Edit
from adapters.tasks import Trace
from swarm.training.tables import POLICIES
from swarm.training.traces import ON_LEMMA

LEMMA_SHARE = "search.other_lemma"
# None of them changes how work is counted, or a saving could be one on paper only.
KNOBS = ("search.quantum", "search.progress_bonus", "prover.choices", "prover.rank_cost")
LEMMA_KNOBS = ("lab.conjectures", "lab.generalisations", "explorer.second_thoughts")


def setting_edits(adapter: Adapter, traces: Sequence[Trace], chance: random.Random) -> Iterator[Edit]:
    """One setting that the evidence speaks to, and one at random, since only a trial can judge the rest."""
    moves = [move for trace in traces for move in trace.moves]
    on_lemmas = [move for move in moves if ON_LEMMA in move.traits]
    if 5 * sum(move.work for move in on_lemmas) > sum(move.work for move in moves):
        paid_off = any(move.useful for move in on_lemmas)
        yield _edit(adapter, LEMMA_SHARE, 2 if paid_off else 0.5, "share of lemmas")
    if adapter.skills:
        yield _edit(
            adapter, chance.choice(KNOBS + LEMMA_KNOBS * bool(on_lemmas)), chance.choice((0.5, 2)), "search settings"
        )


def scaled(adapter: Adapter, key: str, factor: float) -> float:
    section, name = key.split(".")
    old = getattr(adapter.section(section, POLICIES[section]), name)
    is_count = get_type_hints(POLICIES[section])[name] is int
    return int(max(1, round(old * factor))) if is_count else float(round(old * factor, 3))


def _edit(adapter: Adapter, key: str, factor: float, why: str) -> Edit:
    new = scaled(adapter, key, factor)
    return Edit(f"set {key} to {new}", (Change("set", COORDINATION, str(new), key),), why)
