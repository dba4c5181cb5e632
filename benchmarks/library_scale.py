"""Look-ups and start-up with 10,000 lemmas and with 1,000,000. Target: at most 3x, and no growth at start-up.

Usage: python benchmarks/library_scale.py [LEMMAS]. The large library takes about 1 GB of temporary space.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from lemma_store.library import Library
from lemma_store.records import Lemma, Use

SMALL = 10_000
SYLLABLES = ["ba", "de", "fi", "go", "hu", "ka", "le", "mi", "no", "pu"]
FUNCTIONS = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES][:300]


def key(number: int) -> str:
    """A copy's key differs from its original's in the last eight digits."""
    copy, original = divmod(number, SMALL)
    return f"{sha256(b'%d' % original).hexdigest()[:56]}{copy:08x}"


def functions(chance: random.Random) -> list[str]:
    """A few are in many lemmas and most in few. The large library is about the same ones, which is the hard case."""
    return chance.choices(FUNCTIONS, [1 / rank for rank in range(1, len(FUNCTIONS) + 1)], k=3)


def lemma(number: int, chance: random.Random) -> Lemma:
    f, g, h = functions(chance)
    return Lemma(
        key=key(number),
        name=f"{f}_{g}",
        statement=f"(xs ys : List Nat) : {f} ({g} xs ++ ys) ≤ {h} xs + {f} ys",
        script=f"induction xs <;> grind [{f}, {g}, {h}]",
        uses=(Use("helper", key(number - 1)),) if number % 4 else (),
        shape=key(number),
        outline=key(number),
        topics=(f, g, h),
    )


def grow(library: Library, size: int) -> None:
    """Past the first 10,000, rows are copied under new keys: adding a million one by one takes minutes."""
    chance, database = random.Random(0), library.database
    database.execute("PRAGMA cache_size = -400000")
    database.execute("PRAGMA journal_mode = OFF")
    with database.transaction():
        for number in range(SMALL):
            library.add(lemma(number, chance))
        indexes = database.execute("SELECT name, sql FROM sqlite_schema WHERE name LIKE 'lemmas_by_%'")
        for name, _ in indexes:
            database.execute(f"DROP INDEX {name}")
        for copy in range(1, size // SMALL):
            database.execute(
                "INSERT INTO lemmas SELECT id + ?1, substr(key, 1, 56) || ?3, name, substr(shape, 1, 56) || ?3, "
                """anchor, hits, used, replace(record, '00000000"', ?3 || '"'), """
                "substr(outline, 1, 56) || ?3 FROM lemmas WHERE id <= ?2",
                *(copy * SMALL, SMALL, f"{copy:08x}"),
            )
        database.execute(
            "INSERT INTO lemma_words (rowid, words) SELECT lemmas.id, words FROM lemmas "
            "CROSS JOIN lemma_words ON lemma_words.rowid = (lemmas.id - 1) % ?1 + 1 WHERE lemmas.id > ?1",
            SMALL,
        )
        for _, definition in indexes:
            database.execute(definition)
    database.execute("PRAGMA journal_mode = WAL")


def measure(path: Path, size: int) -> dict[str, float]:
    chance = random.Random(1)
    with Library(path) as library:
        assert len(library.closure(key(size - 1)) or ()) == 4
        assert library.shaped(key(size - 1))
        assert library.database.execute("SELECT count(*) FROM lemma_words('le')")[0][0] == size
        actions: dict[str, Callable[[], object]] = {
            "start-up": lambda: Library(path).close(),
            "by key, with dependencies": lambda: library.closure(key(chance.randrange(size))),
            "by shape": lambda: library.shaped(key(chance.randrange(size))),
            "by outline": lambda: library.outlined(key(chance.randrange(size))),
            "by topic": lambda: library.about(functions(chance)),
            "by text": lambda: library.search(" ".join(functions(chance)[:2]), 10),
        }
        return {name: statistics.median(seconds(action) for _ in range(300)) for name, action in actions.items()}


def seconds(action: Callable[[], object]) -> float:
    started = time.process_time()
    action()
    return time.process_time() - started


def main(large: int) -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for size in (SMALL, large):
            with Library(Path(folder) / f"{size}.db") as library:
                grow(library, size)
            results.append(measure(Path(folder) / f"{size}.db", size))
    print(f"{'median, ms of CPU':28}{SMALL:>10,}{large:>12,}   ratio (target: at most 3, and 1 for start-up)")
    for name, small in results[0].items():
        print(f"{name:28}{small * 1000:10.3f}{results[1][name] * 1000:12.3f}{results[1][name] / small:8.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
