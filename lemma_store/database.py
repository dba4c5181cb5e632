"""Opens the versioned SQLite files of this package, which many processes may share.

This is on the path of every proof, so it uses `sqlite3` alone: importing sqlite-utils takes 0.2 s.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

BUSY_SECONDS = 60
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")


class StoreError(Exception):
    """A stored file cannot be used. The message names the file and the cause."""


@dataclass(frozen=True)
class Schema:
    kind: str  # what messages call the file
    application_id: int  # tells our kinds of file from each other, and from other programs' files
    migrations: tuple[str, ...]  # SQL scripts; a file's version is how many of them it has had

    @property
    def version(self) -> int:
        return len(self.migrations)


class Database:
    """One connection. A statement commits by itself unless it is inside `transaction`. No path means in memory."""

    def __init__(self, path: Path | None, schema: Schema) -> None:
        self.path = path
        self.schema = schema
        # Once this is set, a full disk is told to it, and the writes from then on are dropped instead of failing.
        self.on_full: Callable[[str], None] | None = None
        self._is_full = False
        self._depth = 0
        if path is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
        with self.reporting():
            self.connection = sqlite3.connect(
                path or ":memory:", timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
            except BaseException:
                self.connection.close()
                raise

    def execute(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.reporting():
            return self.connection.execute(sql, values).fetchall()
        return []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Takes the write lock at once, since SQLite does not wait to upgrade a read lock."""
        if self.connection.in_transaction:
            yield
            return
        with self.reporting(), self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield
            if self._is_full:  # a journal may end early, but must have no gap
                self.connection.rollback()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn SQLite's complaints about the file into a `StoreError`."""
        self._depth += 1
        try:
            yield
        except sqlite3.OperationalError as error:
            if not self.on_full or error.sqlite_errorname not in _NO_ROOM:
                raise StoreError(f"cannot use the {self.schema.kind} {self.path}: {error}") from error
            if self._depth > 1:
                raise  # the whole transaction is to be dropped
            if not self._is_full:
                self._is_full = True
                self.on_full(f"The {self.schema.kind} {self.path} takes no more ({error}); going on without it")
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # its subclasses are mistakes in our SQL
                raise
            raise self._refusal(f"is damaged ({error})", "Move it away to start a new one") from error
        finally:
            self._depth -= 1

    def close(self) -> None:
        self.connection.close()

    def _prepare(self) -> None:
        self.connection.row_factory = sqlite3.Row
        self.connection.execute("PRAGMA synchronous = NORMAL")
        if self._version() == self.schema.version:
            return
        self._switch_to_wal()
        with self.transaction():
            for script in self.schema.migrations[self._version() :]:  # another process may have been first
                for statement in _statements(script):
                    self.connection.execute(statement)
            self.connection.execute(f"PRAGMA application_id = {self.schema.application_id}")
            self.connection.execute(f"PRAGMA user_version = {self.schema.version}")

    def _switch_to_wal(self) -> None:
        """SQLite does not wait for its lock here, so we do."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)

    def _version(self) -> int:
        query = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        with closing(self.connection.execute(query)) as cursor:
            application, version, tables = cursor.fetchone()
        if application != self.schema.application_id and (application or version or tables):
            raise StoreError(f"{self.path} is an SQLite file but not a Swarm {self.schema.kind}; it was left alone.")
        if version > self.schema.version:
            problem = f"has format version {version}, and this Swarm reads up to {self.schema.version}"
            raise self._refusal(problem, "Upgrade Swarm to use it")
        return int(version)

    def _refusal(self, problem: str, remedy: str) -> StoreError:
        return StoreError(f"the {self.schema.kind} {self.path} {problem}; it was left alone. {remedy}.")


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction that makes a migration all or nothing."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
