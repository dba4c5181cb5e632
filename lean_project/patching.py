"""Edits of an edited text, as edits of the text that it came from."""

from collections.abc import Iterable, Sequence

from lean_project.source import Edit, edited


def growth(edit: Edit) -> int:
    return len(edit.text.encode()) - (edit.stop - edit.start)


def moved(edits: Iterable[Edit], offset: int) -> int:
    """Where an offset that no edit covers ends up. Text inserted at it comes before it."""
    return offset + sum(growth(edit) for edit in edits if edit.stop <= offset)


def composed(text: bytes, first: Iterable[Edit], second: Iterable[Edit]) -> list[Edit]:
    """Edits of `text` that do what `first` does and then `second`. Only edits that touch are merged."""
    edits = sorted(first)
    for edit in sorted(second, reverse=True):
        edits = _with(text, edits, edit)
    return edits


def _with(text: bytes, edits: Sequence[Edit], new: Edit) -> list[Edit]:
    before: list[Edit] = []
    touched: list[Edit] = []
    after: list[Edit] = []
    shift = 0
    for edit in edits:
        start = edit.start + shift
        stop = start + len(edit.text.encode())
        (before if stop < new.start else after if start > new.stop else touched).append(edit)
        shift += growth(edit)
    lead = sum(map(growth, before))
    start = min([new.start - lead, *(edit.start for edit in touched)])
    stop = max([new.stop - lead - sum(map(growth, touched)), *(edit.stop for edit in touched)])
    piece = edited(text[start:stop], (Edit(edit.start - start, edit.stop - start, edit.text) for edit in touched))
    piece = edited(piece, [Edit(new.start - lead - start, new.stop - lead - start, new.text)])
    return [*before, Edit(start, stop, piece.decode()), *after]
