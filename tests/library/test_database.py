import sqlite3
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from lemma_store.database import Database, Schema, StoreError

FIRST = Schema("notebook", 7, ("CREATE TABLE notes (text TEXT)",))
SECOND = Schema("notebook", 7, (*FIRST.migrations, "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"))


def test_an_older_file_is_migrated_and_keeps_its_rows(tmp_path):
    Database(tmp_path / "a.db", FIRST).execute("INSERT INTO notes VALUES (?)", "kept")
    database = Database(tmp_path / "a.db", SECOND)
    assert [tuple(row) for row in database.execute("SELECT * FROM notes")] == [("kept", 3)]
    assert database.execute("PRAGMA journal_mode")[0][0] == "wal"


def newer(path):
    Database(path, SECOND).close()


def foreign(path):
    connection = sqlite3.connect(path)
    connection.execute("CREATE TABLE accounts (name)")
    connection.close()


def truncated(path):
    Database(path, FIRST).close()
    path.write_bytes(path.read_bytes()[:700])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "format version 2"),
        (foreign, "not a Swarm notebook"),
        (truncated, "damaged"),
        (lambda path: path.write_text("theorem t : True := trivial\n" * 9), "damaged"),
    ],
)
def test_a_file_we_cannot_read_is_named_and_left_alone(tmp_path, make, message):
    path = tmp_path / "a.db"
    make(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message) as raised:
        Database(path, FIRST)
    assert str(path) in str(raised.value)
    assert path.read_bytes() == before


def test_a_failed_migration_changes_nothing(tmp_path):
    Database(tmp_path / "a.db", FIRST).close()
    with pytest.raises(StoreError):
        Database(tmp_path / "a.db", Schema("notebook", 7, (*SECOND.migrations, "DROP TABLE missing")))
    assert len(Database(tmp_path / "a.db", FIRST).execute("PRAGMA table_info(notes)")) == 1


def test_a_failed_transaction_changes_nothing():
    database = Database(None, FIRST)
    with pytest.raises(ZeroDivisionError), database.transaction():
        database.execute("INSERT INTO notes VALUES ('lost')")
        raise ZeroDivisionError
    assert database.execute("SELECT * FROM notes") == []


def create_and_write(path):
    database = Database(path, SECOND)
    with database.transaction():
        count = len(database.execute("SELECT * FROM notes"))
        database.execute("INSERT INTO notes (text) VALUES (?)", str(count))
    database.close()


def test_many_processes_create_and_write_one_file(tmp_path):
    paths = [tmp_path / f"{index}.db" for index in range(10)]
    with ProcessPoolExecutor(6, mp_context=get_context("fork")) as pool:
        list(pool.map(create_and_write, [path for path in paths for _ in range(6)]))
    for path in paths:
        assert [row["text"] for row in Database(path, SECOND).execute("SELECT * FROM notes")] == list("012345")
