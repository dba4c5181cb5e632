"""The lemmas, refutations and failed searches of all runs. No look-up reads more than a fixed number of rows."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

import msgspec

from lemma_store.database import Database, StoreError
from lemma_store.records import Context, Example, Failure, Lemma, Refutation, Tagged
from lemma_store.schema import SCHEMA
from lemma_store.words import words

MAX_CLOSURE = 200
MAX_QUERY_WORDS = 16
PER_TOPIC = 100
PER_SHAPE = 4
TEXT_CANDIDATES = 100
TABLES: dict[type[Tagged], str] = {
    Context: "contexts",
    Lemma: "lemmas",
    Refutation: "refutations",
    Example: "examples",
}

Record = TypeVar("Record", bound=Tagged)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _outliving_its_file(
    method: Callable[Concatenate["Library", Arguments], Result],
) -> Callable[Concatenate["Library", Arguments], Result]:
    """A full disk or a damaged page must not cost a run its proofs."""

    @wraps(method)
    def guarded(library: "Library", /, *values: Arguments.args, **named: Arguments.kwargs) -> Result:
        is_outermost = not library.database.connection.in_transaction
        try:
            return method(library, *values, **named)
        except StoreError as error:
            if library.report is None or not is_outermost:
                raise
            library.report(f"Going on without the library: {error}")
            library.close()
            library.database = Database(None, SCHEMA)
            return method(library, *values, **named)

    return guarded


class Library:
    """A file that many processes may share or, with no path, a library that ends with this object.

    Given `report`, a file that opens but fails later is reported and left, and the library goes on in memory.
    """

    def __init__(self, path: Path | None, report: Callable[[str], None] | None = None) -> None:
        self.database = Database(path, SCHEMA)
        self.report = report

    @property
    def is_lasting(self) -> bool:
        return self.database.path is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @_outliving_its_file
    def add(self, lemma: Lemma) -> None:
        """Store the proof in place of any older one, unless it rests on that older one."""
        with self.database.transaction():
            beneath = (helper.key for use in lemma.uses for helper in self.closure(use.key) or ())
            if lemma.key in (*(use.key for use in lemma.uses), *beneath):
                return
            older = self.database.execute("DELETE FROM lemmas WHERE key = ? RETURNING hits", lemma.key)
            anchor = min(lemma.topics, key=self._crowding, default=None)
            ((row,),) = self.database.execute(
                "INSERT INTO lemmas VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(lemma.key, lemma.name, lemma.shape, anchor, older[0]["hits"] if older else 0),
                *(time.time(), msgspec.json.encode(lemma).decode(), lemma.outline),
            )
            self.database.execute("REPLACE INTO lemma_words (rowid, words) VALUES (?, ?)", row, " ".join(_words(lemma)))
            self.database.execute("DELETE FROM failures WHERE key = ?", lemma.key)

    @_outliving_its_file
    def put(self, record: Context | Refutation | Example) -> None:
        key = record.digest if isinstance(record, Context) else record.key
        text = msgspec.json.encode(record).decode()
        self.database.execute(f"REPLACE INTO {TABLES[type(record)]} VALUES (?, ?, ?)", key, time.time(), text)

    @_outliving_its_file
    def add_failure(self, failure: Failure) -> None:
        self.database.execute(
            "INSERT INTO failures VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET seconds = max(seconds, excluded.seconds), used = excluded.used",
            *msgspec.structs.astuple(failure),
            time.time(),
        )

    @_outliving_its_file
    def forget(self, key: str) -> None:
        self.database.execute("DELETE FROM lemmas WHERE key = ?", key)

    @_outliving_its_file
    def count_hit(self, key: str) -> None:
        """Lemmas that were of use are served first, and pruned last."""
        self.database.execute("UPDATE lemmas SET hits = hits + 1, used = ? WHERE key = ?", time.time(), key)

    def get(self, key: str) -> Lemma | None:
        return self._one(Lemma, key)

    def context(self, digest: str) -> Context | None:
        return self._one(Context, digest)

    def refutation(self, key: str) -> Refutation | None:
        return self._one(Refutation, key)

    @_outliving_its_file
    def failed_searchers(self, key: str, seconds: float) -> set[str]:
        """Those that have failed on it, given at least so long."""
        query = "SELECT searcher FROM failures WHERE key = ? AND seconds >= ?"
        return {searcher for (searcher,) in self.database.execute(query, key, seconds)}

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

    @_outliving_its_file
    def shaped(self, shape: str) -> list[Lemma]:
        """The same statement, whatever its definitions were called."""
        return list(self.select(Lemma, "WHERE shape = ? ORDER BY id DESC LIMIT ?", shape, PER_SHAPE))

    @_outliving_its_file
    def outlined(self, outline: str) -> list[Lemma]:
        """Statements that are written alike, about other definitions or types. The latest comes first."""
        return list(self.select(Lemma, "WHERE outline = ? ORDER BY id DESC LIMIT ?", outline, PER_SHAPE))

    @_outliving_its_file
    def about(self, topics: Iterable[str]) -> list[Lemma]:
        """A lemma is filed under the one of its topics that had the fewest, so a caller gives all that it has."""
        clause = "WHERE anchor = ? ORDER BY hits DESC, id DESC LIMIT ?"
        return [lemma for topic in dict.fromkeys(topics) for lemma in self.select(Lemma, clause, topic, PER_TOPIC)]

    def named(self, name: str, limit: int) -> list[Lemma]:
        """By its name, or the start of its key."""
        return list(self.select(Lemma, "WHERE name = ?1 OR key BETWEEN ?1 AND ?1 || 'z' LIMIT ?2", name, limit))

    @_outliving_its_file
    def search(self, text: str, limit: int) -> list[Lemma]:
        """The best of the latest lemmas that have all of the words or, when there are none, any of them.

        FTS5's own ranking is left out, since it reads every match.
        """
        wanted = list(dict.fromkeys(words(text)))[:MAX_QUERY_WORDS]
        found = self._matching(wanted, max(limit, TEXT_CANDIDATES)) if wanted else []
        found = found or [row for word in wanted for row in self._matching([word], TEXT_CANDIDATES // len(wanted))]
        ranked = sorted(dict(found).items(), key=lambda row: (-len({*row[1].split()} & {*wanted}), len(row[1])))
        # Only the best are decoded: that is most of the cost.
        best = (lemma for row, _ in ranked for lemma in self.select(Lemma, "WHERE id = ?", row))
        return list({lemma.key: lemma for lemma in (*self.named(text, limit), *islice(best, limit))}.values())[:limit]

    @_outliving_its_file
    def examples(self, limit: int) -> list[Example]:
        return list(self.select(Example, "ORDER BY rowid DESC LIMIT ?", limit))

    def select(self, kind: type[Record], clause: str = "", *values: object) -> Iterator[Record]:
        """Skips a corrupt row, which the next proof of its key replaces."""
        query = f"SELECT CAST(record AS BLOB) FROM {TABLES[kind]} {clause}"
        with self.database.reporting():
            for (record,) in self.database.connection.execute(query, values):
                try:
                    yield msgspec.json.decode(record, type=kind)
                except (ValueError, RecursionError) as error:
                    logging.getLogger(__name__).info("Skipped a corrupt row of %s: %r", TABLES[kind], error)

    @_outliving_its_file
    def _one(self, kind: type[Record], key: str) -> Record | None:
        found = list(self.select(kind, "WHERE key = ?", key))
        return found[0] if found else None

    def _matching(self, wanted: list[str], limit: int) -> list[tuple[int, str]]:
        """The id and the words of each."""
        query = "SELECT rowid, CAST(words AS BLOB) FROM lemma_words(?) ORDER BY rowid DESC LIMIT ?"
        rows = self.database.execute(query, " ".join(f'"{word}"' for word in wanted), limit)
        return [(row, (text or b"").decode(errors="replace")) for row, text in rows]

    def _crowding(self, topic: str) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM lemmas WHERE anchor = ? LIMIT ?)"
        return int(self.database.execute(query, topic, PER_TOPIC)[0][0])


def _words(lemma: Lemma) -> dict[str, None]:
    return dict.fromkeys(words(f"{lemma.name} {lemma.statement}"))
