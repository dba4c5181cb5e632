"""Counting and pruning. Unlike look-ups, these read the whole library."""

import time

from msgspec import Struct
from sqlite_utils import Database

from lemma_store.library import Library

SECONDS_A_DAY = 86400
_SOUND = "CASE WHEN json_valid(record) THEN record ELSE '{}' END"


class Statistics(Struct):
    lemmas: int
    reuses: int
    refutations: int
    failures: int
    examples: int
    bytes: int
    toolchains: dict[str, int]


def statistics(library: Library) -> Statistics:
    with library.database.reporting():
        tables = Database(library.database.connection, execute_plugins=False)
        counts = {name: tables.table(name).count for name in ("lemmas", "refutations", "failures", "examples")}
        toolchains = (
            f"SELECT coalesce(json_extract({_SOUND}, '$.toolchain'), 'unknown'), count(*) FROM lemmas GROUP BY 1"
        )
        return Statistics(
            **counts,
            reuses=tables.execute("SELECT coalesce(sum(hits), 0) FROM lemmas").fetchone()[0],
            bytes=tables.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[
                0
            ],
            toolchains={str(name): count for name, count in tables.execute(toolchains)},
        )


def prune(library: Library, unused_days: float | None = None, keep: int | None = None, failures: bool = False) -> None:
    """Drop what has gone unused for so long, and all but the `keep` lemmas last used. Their helpers stay too."""
    cutoff = 0.0 if unused_days is None else time.time() - unused_days * SECONDS_A_DAY
    database = library.database
    with database.transaction():
        database.execute(
            f"""
            WITH RECURSIVE kept (key) AS (
                SELECT * FROM (SELECT key FROM lemmas WHERE used >= ? AND json_valid(record) ORDER BY used DESC LIMIT ?)
                UNION
                SELECT use.atom FROM kept JOIN lemmas USING (key), json_tree({_SOUND}, '$.uses') AS use
                WHERE use.key = 'key' AND use.atom IS NOT NULL
            )
            DELETE FROM lemmas WHERE key NOT IN kept
            """,
            cutoff,
            -1 if keep is None else keep,
        )
        needed = f"SELECT coalesce(json_extract({_SOUND}, '$.context'), '') FROM lemmas"
        database.execute(f"DELETE FROM contexts WHERE key NOT IN ({needed})")
        database.execute("DELETE FROM examples WHERE key NOT IN (SELECT key FROM lemmas)")
        database.execute("DELETE FROM refutations WHERE used < ?", cutoff)
        database.execute("DELETE FROM failures WHERE used < ? OR ?", cutoff, failures)
    database.execute("VACUUM")
