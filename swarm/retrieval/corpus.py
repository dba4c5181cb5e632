"""An inverted index over a block of theorems."""

import numpy as np

from swarm.retrieval.block import LEFT, NAME_WORD, STATED, Array, Block, spans


def look_up(keys: Array, values: Array, wanted: Array, default: float = 0) -> Array:
    """The value of each wanted key, where `keys` is sorted."""
    if not len(keys):
        return np.full(len(wanted), default, values.dtype)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], default)


def best(scores: Array, count: int) -> Array:
    """The places of the highest positive scores, highest first."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = np.sort(places[np.argpartition(-scores[places], count)[:count]])
    return places[np.argsort(-scores[places], kind="stable")]


class Corpus:
    """Features weigh more the rarer they are in `background`, which is the corpus itself unless given."""

    def __init__(self, block: Block, background: "Corpus | None" = None) -> None:
        self.block = block
        self._background = background
        order = np.argsort(block.features["hash"], kind="stable")
        hashes = block.features["hash"][order]
        self._owners = block.owners("features")[order]
        self._roles = block.features["roles"][order]
        self._starts = np.flatnonzero(np.diff(hashes.astype(np.int64), prepend=-1))
        self._hashes = hashes[self._starts]
        self._counts = np.diff(self._starts, append=len(hashes))
        weights = np.repeat(self.weights(self._hashes), self._counts)
        self.mass, self.left_mass, self.name_mass = (
            self._sum(self._owners, weights * (self._roles & roles > 0)) + 1e-3 for roles in (STATED, LEFT, NAME_WORD)
        )
        self._by_id = np.argsort(block.rows["id"], kind="stable")
        self._ids = block.rows["id"][self._by_id]
        self._used, self._use_counts = np.unique(block.premises, return_counts=True)

    def weights(self, hashes: Array) -> Array:
        if self._background is not None:
            return self._background.weights(hashes)
        counts = look_up(self._hashes, self._counts, hashes)
        return np.asarray(np.log((len(self.block.rows) + 100) / (counts + 1)), np.float32)

    def overlap(self, hashes: Array, *role_sets: int) -> list[Array]:
        """For each set of roles, the weight of the given features that each theorem has in one of those roles."""
        counts = look_up(self._hashes, self._counts, hashes)
        postings = spans(look_up(self._hashes, self._starts, hashes), counts)
        owners, roles, weights = self._owners[postings], self._roles[postings], np.repeat(self.weights(hashes), counts)
        return [self._sum(owners, weights * (roles & wanted > 0)) for wanted in role_sets]

    def uses(self, ids: Array) -> Array:
        """How many proofs here use each of these theorems."""
        return look_up(self._used, self._use_counts, ids)

    def rows_of(self, ids: Array) -> Array:
        rows = look_up(self._ids, self._by_id, ids, default=-1)
        return np.asarray(rows[rows >= 0])

    def _sum(self, owners: Array, weights: Array) -> Array:
        return np.bincount(owners, weights, minlength=len(self.block.rows))
