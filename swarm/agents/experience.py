"""What outlasts a run: the adapter's skills and memory, and the notes that agents left beside the library."""

import time
from pathlib import Path

from adapters.adapter import Adapter
from adapters.recall import nearest, passages
from lemma_store.database import Database, Schema

NOTES_KEPT = 1_000
SCHEMA = Schema("file of notes", 0x53574E54, ("CREATE TABLE notes (text TEXT PRIMARY KEY, written REAL NOT NULL);",))


class Experience:
    def __init__(self, adapter: Adapter, library: Path | None) -> None:
        skills = [f"{skill.description}\n{skill.prose}".strip() for skill in adapter.skills]
        self._taught = skills + [passage for text in adapter.memory.values() for passage in passages(text)]
        self._database = Database(library and library.with_name(f"{library.stem}.notes.db"), SCHEMA)

    def note(self, text: str) -> None:
        with self._database.transaction():
            self._database.execute("REPLACE INTO notes VALUES (?, ?)", text, time.time())
            newest = "SELECT text FROM notes ORDER BY written DESC LIMIT ?"
            self._database.execute(f"DELETE FROM notes WHERE text NOT IN ({newest})", NOTES_KEPT)

    def recall(self, query: str, count: int) -> list[str]:
        notes = [
            f"An agent's unchecked note: {row['text']}" for row in self._database.execute("SELECT text FROM notes")
        ]
        texts = self._taught + notes
        return [texts[position] for position in nearest(query, texts, count)]

    def close(self) -> None:
        self._database.close()
