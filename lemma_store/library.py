"""The lemmas, refutations and failed searches of all runs."""

import logging
import time
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from lemma_store.database import Database, Schema
from lemma_store.records import Failure, Lemma, Refutation

SCHEMA = Schema(
    "library",
    application_id=0x53574C42,
    migrations=(
        """
        CREATE TABLE lemmas (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL, used REAL NOT NULL);
        CREATE TABLE refutations (key TEXT PRIMARY KEY, record TEXT NOT NULL, used REAL NOT NULL) WITHOUT ROWID;
        CREATE TABLE failures (
            key TEXT, searcher TEXT, seconds REAL NOT NULL, used REAL NOT NULL, PRIMARY KEY (key, searcher)
        ) WITHOUT ROWID;
        """,
    ),
)
MAX_CLOSURE = 200

Record = TypeVar("Record")


class Library:
    """A file that many processes may share or, with no path, a library that ends with this object."""

    def __init__(self, path: Path | None) -> None:
        self.database = Database(path, SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(self, lemma: Lemma) -> None:
        """Store the proof in place of any older one, unless it rests on that older one."""
        with self.database.transaction():
            beneath = (helper for use in lemma.uses for helper in self.closure(use.key) or ())
            if any(helper.key == lemma.key for helper in (*lemma.uses, *beneath)):
                return
            self.database.execute(
                "INSERT INTO lemmas (key, record, used) VALUES (?, ?, ?) "
                "ON CONFLICT (key) DO UPDATE SET record = excluded.record, used = excluded.used",
                lemma.key,
                msgspec.json.encode(lemma).decode(),
                time.time(),
            )

    def get(self, key: str) -> Lemma | None:
        return self._read(Lemma, "SELECT record FROM lemmas WHERE key = ?", key)

    def closure(self, key: str) -> list[Lemma] | None:
        """The lemma, last, after all that it rests on. None if one is missing, or they are circular or too many."""
        done: dict[str, Lemma] = {}
        entered: set[str] = set()

        def visit(key: str) -> bool:
            if key in entered:
                return key in done
            entered.add(key)
            lemma = self.get(key)
            if lemma is None or len(entered) > MAX_CLOSURE or not all(visit(use.key) for use in lemma.uses):
                return False
            done[key] = lemma
            return True

        return list(done.values()) if visit(key) else None

    def add_refutation(self, refutation: Refutation) -> None:
        record = msgspec.json.encode(refutation).decode()
        self.database.execute("REPLACE INTO refutations VALUES (?, ?, ?)", refutation.key, record, time.time())

    def refutation(self, key: str) -> Refutation | None:
        return self._read(Refutation, "SELECT record FROM refutations WHERE key = ?", key)

    def add_failure(self, failure: Failure) -> None:
        self.database.execute(
            "INSERT INTO failures VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET seconds = max(seconds, excluded.seconds), used = excluded.used",
            *msgspec.structs.astuple(failure),
            time.time(),
        )

    def has_failed(self, search: Failure) -> bool:
        """Has the same searcher already failed, given at least as long?"""
        query = "SELECT 1 FROM failures WHERE key = ? AND searcher = ? AND seconds >= ?"
        return bool(self.database.execute(query, *msgspec.structs.astuple(search)))

    def _read(self, kind: type[Record], query: str, key: str) -> Record | None:
        for row in self.database.execute(query, key):
            try:
                return msgspec.json.decode(row["record"], type=kind)
            except msgspec.DecodeError as error:
                logging.getLogger(__name__).warning(
                    "The library's row %.12s is corrupt and was skipped: %s", key, error
                )
        return None
