"""Orders premises for a goal, for a text, or for both."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import msgspec
import numpy as np

from swarm.retrieval.block import NAME_WORD, STATEMENT_WORD, Array, Block, word_hashes
from swarm.retrieval.corpus import Corpus, best
from swarm.retrieval.signals import candidates


class StoredScorer(msgspec.Struct):
    version: int
    hidden: list[list[float]]
    bias: list[float]
    output: list[float]


@dataclass(frozen=True)
class Scorer:
    """One hidden layer that turns a candidate's signals into a score. benchmarks/fit_premises.py fits it."""

    hidden: Array
    bias: Array
    output: Array

    @classmethod
    def decode(cls, data: bytes) -> Self:
        stored = msgspec.json.decode(data, type=StoredScorer)
        return cls(*(np.array(part, np.float32) for part in (stored.hidden, stored.bias, stored.output)))

    def activations(self, signals: Array) -> Array:
        # `einsum` stays on this thread, where `@` would wake a pool that takes cores from Lean.
        return np.asarray(np.maximum(np.einsum("cs,sh->ch", signals, self.hidden) + self.bias, 0))

    def scores(self, signals: Array) -> Array:
        return np.asarray(np.einsum("ch,h->c", self.activations(signals), self.output))


@cache
def builtin_scorer() -> Scorer:
    return Scorer.decode(files(__package__).joinpath("scorer.json").read_bytes())


def rank_for_goal(goal: Block, imported: Corpus, nearby: Corpus, limit: int) -> list[str]:
    found = candidates(goal, imported, nearby)
    order = np.argsort(-builtin_scorer().scores(found.signals), kind="stable")
    return list(dict.fromkeys(found.names[place] for place in order))[:limit]


def rank_for_text(text: str, suggested: list[str], imported: Corpus, nearby: Corpus, limit: int) -> list[str]:
    """The text decides. Among near ties, theorems win that are `suggested` for the goal, nearby or much used."""
    hashes = np.unique(np.array(word_hashes(text), np.uint32))
    total = imported.weights(hashes).sum() + 1e-3
    bonus = {name: 0.2 / (1 + place / 16) for place, name in enumerate(suggested)}
    typed = text.split()
    scores: dict[str, float] = {}
    for corpus, head_start in ((imported, 0.0), (nearby, 0.1)):
        named, stated = corpus.overlap(hashes, NAME_WORD, STATEMENT_WORD)
        match = ((named + 0.7 * stated) / total + 0.3 * named / corpus.name_mass) * corpus.block.rows["citable"]
        rows = best(match, 20 * limit + 200)
        popularity = 0.02 * np.log1p(imported.uses(corpus.block.rows["id"][rows]))
        for row, score in zip(rows, match[rows] + popularity + head_start, strict=True):
            name = corpus.block.names[row]
            scores[name] = score + bonus.get(name, 0) + (name in typed)
    return sorted(scores, key=lambda name: -scores[name])[:limit]
