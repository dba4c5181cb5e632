"""`swarm library`: look into, share and prune the library of lemmas."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lean_project.errors import BadInput
from lemma_store.text import printable

if TYPE_CHECKING:
    from lemma_store.library import Library
    from lemma_store.records import Lemma

library_app = typer.Typer(
    help="Search, share and prune the library of lemmas.", no_args_is_help=True, rich_markup_mode=None
)

LibraryFile = Annotated[Path | None, Option("--library", metavar="FILE", help="Default: the one under SWARM_HOME.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
KEY_SHOWN = 12
NAMESAKES_SHOWN = 20
MOST_FOUND = 1000


class Format(StrEnum):
    lean = "lean"
    jsonl = "jsonl"
    leandojo = "leandojo"


@library_app.command()
def search(
    query: Annotated[list[str], Argument(metavar="QUERY", help="Names, words or Lean text.")],
    limit: Annotated[int, Option(metavar="N", min=1, max=MOST_FOUND, help="How many to list.")] = 20,
    as_json: AsJson = False,
    library: LibraryFile = None,
) -> None:
    """Find lemmas by name, or by words and signs in their statements."""
    with _existing(library) as store:
        found = store.search(_text(" ".join(query)), limit)
    lines = [f"{lemma.key[:KEY_SHOWN]}  {lemma.name} {' '.join(lemma.statement.split())}" for lemma in found]
    _print(found, lines or ["No lemma matches."], as_json)


@library_app.command()
def show(
    name: Annotated[
        str,
        Argument(metavar="NAME_OR_KEY", help="A lemma's name, with or without its namespace, or the start of its key."),
    ],
    as_json: AsJson = False,
    library: LibraryFile = None,
) -> None:
    """Print a lemma with its proof, origin and helpers."""
    from swarm.selection import is_called

    with _existing(library) as store:
        found = (
            store.named(_text(name), NAMESAKES_SHOWN)
            or [lemma for lemma in store.search(_text(name), MOST_FOUND) if is_called(lemma.name, name)][
                :NAMESAKES_SHOWN
            ]
        )
        lemmas = {each.key: each for lemma in found for each in store.closure(lemma.key) or [lemma]}
    if not found:
        raise BadInput(f"no lemma has the name {name} or a key that starts so; try `swarm library search`")
    _print(list(lemmas.values()), ["\n\n".join(map(_described, lemmas.values()))], as_json)


@library_app.command()
def stats(as_json: AsJson = False, library: LibraryFile = None) -> None:
    """Count what the library holds."""
    from lemma_store.upkeep import statistics

    with _existing(library) as store:
        counts = statistics(store)
    lines = [
        f"{store.database.path}: {counts.bytes / 1e6:.1f} MB" if store.database.path else "There is no library yet.",
        f"lemmas: {counts.lemmas}",
        *(f"  proved with Lean {version}: {count}" for version, count in counts.toolchains.items()),
        f"proofs reused: {counts.reuses}",
        f"refutations: {counts.refutations}",
        f"failed searches: {counts.failures}",
        f"examples for the premise ranking: {counts.examples}",
    ]
    _print(counts, lines, as_json)


@library_app.command()
def export(
    output: Annotated[Path | None, Argument(metavar="FILE", help="A folder for leandojo. Default: print it.")] = None,
    output_option: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="The same as FILE.")] = None,
    kind: Annotated[Format | None, Option("--format", help="Default: lean for a .lean file, else jsonl.")] = None,
    library: LibraryFile = None,
) -> None:
    """Write the library as JSON Lines, Lean or a LeanDojo dataset. Only an earlier export is replaced."""
    from swarm.cli.exporting import write_export

    output = output or output_option
    kind = kind or (Format.lean if output and output.suffix == ".lean" else Format.jsonl)
    with _existing(library) as store:
        write_export(store, kind, output)


@library_app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="An export in JSON Lines.")], library: LibraryFile = None
) -> None:
    """Add the lemmas of an export. Lean checks each again wherever it is used."""
    from lemma_store.exchange import BadExport, import_file
    from lemma_store.library import Library
    from swarm.home import default_library

    if not file.exists() or file.is_dir():
        raise BadInput(f"{file}: no such file")
    with Library(library or default_library()) as store:
        try:
            print(f"New lemmas: {import_file(store, file)}")
        except BadExport as error:
            raise BadInput(str(error)) from error


@library_app.command()
def prune(
    unused_days: Annotated[
        float | None, Option(metavar="DAYS", min=0, help="Drop what has gone unused so long.")
    ] = None,
    keep: Annotated[int | None, Option(metavar="N", min=0, max=2**62, help="Keep the N lemmas last used.")] = None,
    failures: Annotated[bool, Option("--failures", help="Forget all failed searches.")] = False,
    library: LibraryFile = None,
) -> None:
    """Drop old entries. A lemma that a kept one rests on stays. With no option, only corrupt rows go."""
    from lemma_store import upkeep

    if unused_days is not None and not unused_days < float("inf"):
        raise BadInput("--unused-days must be a finite number")
    with _existing(library) as store:
        before = upkeep.statistics(store)
        upkeep.prune(store, unused_days, keep, failures)
        after = upkeep.statistics(store)
    print(
        f"Dropped {before.lemmas - after.lemmas} of {before.lemmas} lemmas, "
        f"{before.refutations - after.refutations} of {before.refutations} refutations "
        f"and {before.failures - after.failures} of {before.failures} failed searches."
    )


def _existing(path: Path | None) -> "Library":
    """Looking at a library never makes one."""
    from lemma_store.library import Library
    from swarm.home import default_library

    if path and not path.is_file():
        raise BadInput(f"{path}: no such library")
    path = path or default_library()
    return Library(path if path.exists() else None)


def _text(argument: str) -> str:
    return argument.encode(errors="replace").decode()


def _described(lemma: "Lemma") -> str:
    from lean_project.layout import theorem_text

    facts = f"-- {lemma.key[:KEY_SHOWN]}, from {lemma.origin}, Lean {lemma.toolchain}"
    theorem = theorem_text(lemma.name, lemma.statement, lemma.script).removeprefix("private ")
    return f"{facts}\n-- axioms: {', '.join(lemma.axioms) or 'none'}\n{theorem}"


def _print(document: object, lines: list[str], as_json: bool) -> None:
    import msgspec

    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(document) + b"\n")
    else:
        print(printable("\n".join(lines)))
