"""Writes the library as one Lean file that compiles: each lemma, among the definitions of the file it came from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.lake import setup_file
from lean_project.layout import theorem_text
from lean_project.outline import Command, Outline, outline
from lemma_store.library import Library
from lemma_store.records import Context, Lemma

MAX_ROUNDS = 12


@dataclass(eq=False)
class Piece:
    text: str
    lemma: Lemma | None = None
    is_scope: bool = False  # it opens or closes a namespace or section


@dataclass(eq=False)
class Part:
    """What one source file contributes."""

    imports: tuple[str, ...]
    pieces: list[Piece]
    namespace: str = ""  # given only to a part whose names clash with those of an earlier one

    def wrapped(self) -> list[Piece]:
        opening = f"namespace {self.namespace}" if self.namespace else "section"
        return [Piece(opening, is_scope=True), *self.pieces, Piece(f"end {self.namespace}".strip(), is_scope=True)]


@dataclass
class Export:
    text: str = ""
    traced: Outline = field(default_factory=lambda: Outline((), (), ()))
    lemmas: int = 0


async def lean_export(library: Library, place: Path, report: Report, *, trace: bool = False) -> Export:
    """Whatever does not compile with the Lean and the Lake project of `place`, an empty file, is left out."""
    parts = []
    by_context: dict[str, list[Lemma]] = defaultdict(list)
    for lemma in library.select(Lemma, "ORDER BY id"):
        by_context[lemma.context].append(lemma)
    for digest, lemmas in by_context.items():
        if context := library.context(digest):
            try:
                parts.append(await _part(library, context, lemmas, place, report))
            except BadInput as error:
                report(f"Left out the lemmas of {context.path}: {error}")
    return await _compiled(parts, place, report, trace)


async def _outline(place: Path, text: str, report: Report, trace: bool = False) -> Outline:
    place.write_text(text, encoding="utf-8")  # Lake reads the imports from here
    setup = await setup_file(place, report)
    found = await outline(setup, text, report, trace=trace)
    if found.import_errors:
        raise BadInput(found.import_errors[0])
    return found


async def _part(library: Library, context: Context, lemmas: list[Lemma], place: Path, report: Report) -> Part:
    found, source = await _outline(place, context.text, report), context.text.encode()
    waiting = sorted(lemmas, key=lambda lemma: lemma.offset)
    pieces: list[Piece] = []
    names: set[str] = set()
    closing = ""
    for command in found.commands:
        while waiting and waiting[0].offset < command.stop:
            pieces += _theorems(library, waiting.pop(0), command, names)
        if not waiting:
            break
        if not command.errors and not (command.has_sorry and command.theorem_name):
            text = source[command.start : command.stop].decode()
            pieces.append(Piece(text, is_scope=command.closing != closing))
        closing = command.closing
    return Part(found.imports, [*pieces, *(Piece(line, is_scope=True) for line in closing.splitlines())])


def _theorems(library: Library, lemma: Lemma, at: Command, names: set[str]) -> Iterable[Piece]:
    """The lemma after its helpers, each under the name by which it is cited."""
    closure = library.closure(lemma.key) or []
    cited: dict[str, dict[str, None]] = defaultdict(dict)
    for use in (use for each in closure for use in each.uses):
        cited[use.key][use.name] = None
    # A hole inside a definition has the definition's name, which is taken.
    cited[lemma.key][lemma.name.rpartition(".")[2] + ("" if at.theorem_name else "_goal")] = None
    for each in closure:
        for name, source in each.helper_definitions:
            if name not in names:
                names.add(name)
                yield Piece(source)
        for wanted in cited[each.key]:
            if f"{wanted} {each.key}" not in names:
                options = (wanted, *(f"{wanted}_{number}" for number in range(2, len(names) + 3)))
                name = next(option for option in options if option not in names)
                names |= {name, f"{wanted} {each.key}"}
                yield Piece(theorem_text(name, each.statement, each.script).removeprefix("private "), each)


async def _compiled(parts: list[Part], place: Path, report: Report, trace: bool) -> Export:
    imports = "".join(f"import {module}\n" for module in dict.fromkeys(m for part in parts for m in part.imports))
    for attempt in range(MAX_ROUNDS):
        parts = [part for part in parts if any(piece.lemma for piece in part.pieces)]
        text, spans = imports.encode(), []
        for part in parts:
            for piece in part.wrapped():
                text += b"\n" if text else b""
                spans.append((len(text), len(text := text + piece.text.encode() + b"\n"), part, piece))
        traced = await _outline(place, text.decode(), report, trace)
        flaws = [command for command in traced.commands if command.errors or command.has_sorry]
        flawed = [(part, piece) for start, stop, part, piece in spans if any(start <= f.start < stop for f in flaws)]
        if not flaws:
            keys = {piece.lemma.key for part in parts for piece in part.pieces if piece.lemma}
            return Export(text.decode(), traced, len(keys))
        clashing = {part for part, _ in flawed if attempt == 0 and part is not parts[0]}
        for part, piece in flawed:
            if part in clashing:
                part.namespace = f"Part{parts.index(part) + 1}"
            else:
                part.pieces = [] if piece.is_scope else [other for other in part.pieces if other is not piece]
    raise BadInput(f"the export still does not compile after {MAX_ROUNDS} rounds of leaving out what fails")
