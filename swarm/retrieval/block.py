"""Theorems as flat arrays, in which Mathlib is small enough to load and search."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from lean_project.premises import Entry
from lemma_store.words import words

# Where a feature occurs. The first three come from Swarm/Features.lean.
LEFT, RIGHT, HYPOTHESIS, NAME_WORD, STATEMENT_WORD = 1, 2, 4, 8, 16
STATED = LEFT | RIGHT | HYPOTHESIS

Array = NDArray[Any]

ROW = np.dtype([("id", "<u8"), ("features", "<i4"), ("premises", "<i4"), ("simp", "?"), ("citable", "?")])
FEATURE = np.dtype([("hash", "<u4"), ("roles", "u1")])
PREMISE = np.dtype("<u8")


@lru_cache(maxsize=1 << 16)
def name_id(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest())


@lru_cache(maxsize=1 << 16)
def word_hashes(text: str) -> tuple[int, ...]:
    return tuple(zlib.crc32(word.encode()) for word in words(text))


def features_of(entry: Entry) -> list[tuple[int, int]]:
    roles = {packed >> 8 & 0xFFFFFFFF: packed & STATED for packed in entry.features}
    roles |= {word: STATEMENT_WORD for symbol in entry.words.split() for word in word_hashes(symbol)}
    roles |= {word: NAME_WORD for part in entry.name.split(".") for word in word_hashes(part)}
    return list(roles.items())


def spans(starts: Array, lengths: Array) -> Array:
    """The positions in each span, one span after another."""
    return np.asarray(np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum()))


@dataclass(frozen=True)
class Block:
    """A row for each theorem, holding how many of the features and premises are its own. Rows without a name are
    examples to learn from, and cannot be cited."""

    names: list[str]
    rows: Array
    features: Array
    premises: Array

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        features = [features_of(entry) for entry in entries]
        rows = [
            (name_id(entry.name), len(own), len(entry.premises), entry.is_simp, bool(entry.name))
            for entry, own in zip(entries, features, strict=True)
        ]
        return cls(
            [entry.name for entry in entries],
            np.array(rows, ROW),
            np.array([feature for own in features for feature in own], FEATURE),
            np.array([name_id(name) for entry in entries for name in entry.premises], PREMISE),
        )

    @classmethod
    def join(cls, blocks: Sequence["Block"]) -> Self:
        blocks = blocks or [cls.of([])]
        return cls(
            [name for block in blocks for name in block.names],
            np.concatenate([block.rows for block in blocks]),
            np.concatenate([block.features for block in blocks]),
            np.concatenate([block.premises for block in blocks]),
        )

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(
            (self.names, self.rows.tobytes(), self.features.tobytes(), self.premises.tobytes())
        )

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Raises `ValueError` if the data is damaged."""
        names, rows, features, premises = msgspec.msgpack.decode(data, type=tuple[list[str], bytes, bytes, bytes])
        block = cls(names, np.frombuffer(rows, ROW), np.frombuffer(features, FEATURE), np.frombuffer(premises, PREMISE))
        counted = (len(block.rows), block.rows["features"].sum(), block.rows["premises"].sum())
        if counted != (len(names), len(block.features), len(block.premises)):
            raise ValueError("its parts differ in length")
        return block

    def owners(self, column: str) -> Array:
        """The row of each of the features, or of each of the premises."""
        return np.repeat(np.arange(len(self.rows), dtype=np.int32), self.rows[column])

    def take(self, rows: Array) -> "Block":
        def positions(column: str) -> Array:
            lengths = self.rows[column]
            return spans((np.cumsum(lengths) - lengths)[rows], lengths[rows])

        names = [self.names[row] for row in rows.tolist()]
        return Block(names, self.rows[rows], self.features[positions("features")], self.premises[positions("premises")])
