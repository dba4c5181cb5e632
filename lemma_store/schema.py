"""The library's tables. Never edit a migration that has shipped: add one, and a stored file of it to the tests.

`record` is the JSON of one of `records`, the other columns exist to be searched, and `used` is when it was last wanted.
"""

from lemma_store.database import Schema

SCHEMA = Schema(
    "library",
    application_id=0x53574C42,
    migrations=(
        """
        CREATE TABLE lemmas (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, shape TEXT NOT NULL,
            anchor TEXT, hits INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL, record TEXT NOT NULL
        );
        CREATE INDEX lemmas_by_name ON lemmas (name);
        CREATE INDEX lemmas_by_shape ON lemmas (shape);
        CREATE INDEX lemmas_by_anchor ON lemmas (anchor, hits);
        CREATE VIRTUAL TABLE lemma_words USING fts5 (words, detail = none, columnsize = 0);
        CREATE TRIGGER forget_words AFTER DELETE ON lemmas BEGIN DELETE FROM lemma_words WHERE rowid = old.id; END;

        CREATE TABLE contexts (key TEXT PRIMARY KEY, used REAL NOT NULL, record TEXT NOT NULL);
        CREATE TABLE refutations (key TEXT PRIMARY KEY, used REAL NOT NULL, record TEXT NOT NULL);
        CREATE TABLE examples (key TEXT PRIMARY KEY, used REAL NOT NULL, record TEXT NOT NULL);
        CREATE TABLE failures (
            key TEXT, searcher TEXT, seconds REAL NOT NULL, used REAL NOT NULL, PRIMARY KEY (key, searcher)
        ) WITHOUT ROWID;
        """,
        """
        ALTER TABLE lemmas ADD COLUMN outline TEXT NOT NULL DEFAULT '';
        CREATE INDEX lemmas_by_outline ON lemmas (outline);
        """,
    ),
)
