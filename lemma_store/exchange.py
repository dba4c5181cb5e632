"""A library as JSON Lines: a header, then one record a line. Failed searches depend on a machine, and stay."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from lemma_store.library import TABLES, Library
from lemma_store.records import Context, Example, Lemma, Refutation

FORMAT = "swarm-library"
VERSION = 1
MAX_LINE_BYTES = 2**23


class BadExport(Exception):
    """The file to import is at fault. The message names the line."""


class Header(msgspec.Struct):
    format: str
    version: int


def export_lines(library: Library) -> Iterator[bytes]:
    yield msgspec.json.encode(Header(FORMAT, VERSION)) + b"\n"
    for kind in TABLES:
        for record in library.select(kind, "ORDER BY rowid"):
            yield msgspec.json.encode(record) + b"\n"


def import_file(library: Library, path: Path) -> int:
    """Add what is new, or nothing if any line is bad. Returns how many lemmas were added."""
    added = 0
    with library.database.transaction():
        for record in _records(path):
            if isinstance(record, Lemma):
                if library.get(record.key) is None:
                    library.add(record)
                    added += 1
            elif not isinstance(record, Refutation) or library.refutation(record.key) is None:
                library.put(record)
    return added


def _records(path: Path) -> Iterator[Context | Lemma | Refutation | Example]:
    decoder = msgspec.json.Decoder(Context | Lemma | Refutation | Example)
    number = 1
    with path.open("rb") as file:
        try:
            header = msgspec.json.decode(file.readline(MAX_LINE_BYTES), type=Header)
            if (header.format, header.version) != (FORMAT, VERSION):
                raise ValueError(f"it is {header.format} version {header.version}, and this Swarm reads {VERSION}")
            while line := file.readline(MAX_LINE_BYTES + 1):
                number += 1
                if len(line) > MAX_LINE_BYTES:
                    raise ValueError(f"the line is longer than {MAX_LINE_BYTES} bytes")
                if line.strip():
                    yield decoder.decode(line)
        except (ValueError, RecursionError) as error:
            raise BadExport(f"{path}:{number}: not a library export ({error}); nothing was imported") from error
