"""Finds the texts nearest to a query, by SQLite's BM25."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

MAX_TERMS = 200


class Index:
    def __init__(self, texts: Sequence[str]) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute("create virtual table texts using fts5(body)")
        self._database.executemany("insert into texts(rowid, body) values (?, ?)", enumerate(texts))

    def nearest(self, query: str, count: int) -> list[int]:
        """Positions, best first. A text that shares no word with the query is never among them."""
        terms = list(dict.fromkeys(re.findall(r"[^\W_]+", query.lower())))[:MAX_TERMS]
        if not terms:
            return []
        sql = "select rowid from texts where texts match ? order by rank, rowid limit ?"
        return [row[0] for row in self._database.execute(sql, (" OR ".join(f'"{term}"' for term in terms), count))]

    def close(self) -> None:
        self._database.close()


def nearest(query: str, texts: Sequence[str], count: int) -> list[int]:
    with closing(Index(texts)) as index:
        return index.nearest(query, count)


def passages(text: str, size: int = 1500) -> list[str]:
    """Whole paragraphs, joined up to about `size` characters."""
    found = [""]
    for paragraph in re.split(r"\n\s*\n", text):
        for first in range(0, len(paragraph), 2 * size):
            if found[-1] and len(found[-1]) + len(paragraph) > size:
                found.append("")
            found[-1] = f"{found[-1]}\n\n{paragraph[first : first + 2 * size]}".strip()
    return [passage for passage in found if passage]
