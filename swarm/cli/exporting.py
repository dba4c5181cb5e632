"""Writes the files of `swarm library export`."""

import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import anyio

from lean_project.errors import BadInput
from lean_project.source import check_writable, write_atomically
from lemma_store.exchange import FORMAT, export_lines
from lemma_store.library import Library
from lemma_store.text import printable
from lemma_store.upkeep import statistics
from swarm import leandojo
from swarm.cli.ink import say
from swarm.reuse.export import Export, lean_export

DATASET_SOURCE = "Library.lean"
LEAN_HEADING = f"-- {FORMAT}: an export, which the next one may replace.\n\n"
HEADING_BYTES = 32


def write_export(library: Library, kind: str, output: Path | None) -> None:
    if kind == "leandojo":
        _write_dataset(library, output)
        return
    if output:
        check_writable(output)
        if library.database.path and output.exists() and output.samefile(library.database.path):
            raise BadInput(f"{output} is the library itself")
        _check_replaceable(output)
    if kind == "jsonl":
        _write(export_lines(library), output)
    else:
        export = _compile(library, output.parent if output else Path.cwd(), trace=False)
        _write([(LEAN_HEADING + export.text).encode()], output)


def _check_replaceable(output: Path) -> None:
    """`export Mine.lean` reads as if it took the lemmas of that file, which must survive the mistake."""
    if output.is_file():
        with output.open("rb") as file:
            heading = file.read(HEADING_BYTES)
        if heading and FORMAT.encode() not in heading:
            raise BadInput(f"{output} exists and is not an earlier export; name a new file for the export")


def _write_dataset(library: Library, folder: Path | None) -> None:
    if folder is None or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise BadInput("a LeanDojo dataset is a folder: name a new or empty one")
    folder.mkdir(parents=True, exist_ok=True)
    export = _compile(library, folder, trace=True)
    for name, content in leandojo.dataset(DATASET_SOURCE, export.text, export.traced).items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, content)


def _compile(library: Library, folder: Path, trace: bool) -> Export:
    """The draft lies in the folder, whose Lake project and toolchain the export is for."""
    with tempfile.TemporaryDirectory(prefix=".swarm-", dir=folder) as drafts:
        export = anyio.run(partial(lean_export, library, Path(drafts, DATASET_SOURCE), say, trace=trace))
    total = statistics(library).lemmas
    say(f"Exported {export.lemmas} of {total} lemmas" + ("; the rest do not compile here" * (export.lemmas < total)))
    return export


def _write(chunks: Iterable[bytes], output: Path | None) -> None:
    if output:
        write_atomically(output, b"".join(chunks))
    else:
        for chunk in chunks:
            sys.stdout.buffer.write(printable(chunk.decode()).encode() if sys.stdout.isatty() else chunk)
