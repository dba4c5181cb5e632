"""Every version of an adapter, with its parent and the evidence for or against it. Kept inside the adapter's folder."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from adapters.adapter import CARD, MANIFEST, Adapter
from adapters.budget import Cost
from adapters.errors import AdapterError
from adapters.records import Records, remove_file, replace_file

FOLDER = ".training"
# A method keeps or drops; the gate accepts or refuses.
Status = Literal["start", "invalid", "kept", "dropped", "accepted", "refused", "restored"]


class Version(msgspec.Struct, frozen=True, tag="version"):
    number: int
    digest: str
    parent: int | None
    title: str
    changes: dict[str, str | None]


class Note(msgspec.Struct, frozen=True, tag="note", omit_defaults=True):
    version: int
    status: Status
    evidence: str
    training: int = 0
    score: float | None = None
    tasks: int = 0  # that the score is the mean of
    spent: Cost = Cost()
    seconds: float = 0.0


class History:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._records = Records[Version | Note](folder and folder / FOLDER / "history.jsonl", Version | Note)
        stored = self._records.read()
        self.versions = [record for record in stored if isinstance(record, Version)]
        self.notes = [record for record in stored if isinstance(record, Note)]
        self._numbers = {version.digest: version.number for version in self.versions}

    def number_of(self, adapter: Adapter) -> int | None:
        return self._numbers.get(adapter.digest)

    def add(self, adapter: Adapter, parent: Adapter | None, title: str) -> int:
        if known := self.number_of(adapter):
            return known
        above = self.number_of(parent) if parent else None
        changes = adapter.changes_from(parent) if parent and above else dict[str, str | None](adapter.files)
        version = Version(len(self.versions) + 1, adapter.digest, above, title, changes)
        self._records.append(version)
        self.versions.append(version)
        self._numbers[adapter.digest] = version.number
        return version.number

    def note(self, note: Note) -> None:
        self._records.append(note)
        self.notes.append(note)

    def adapter(self, number: int) -> Adapter:
        if not 1 <= number <= len(self.versions):
            raise AdapterError(f"{self.folder} has no version {number}: it has {len(self.versions)}")
        files: dict[str, str | None] = {}
        at: int | None = number
        while at is not None:
            files = self.versions[at - 1].changes | files
            at = self.versions[at - 1].parent
        return Adapter({path: text for path, text in files.items() if text is not None})

    def in_use(self) -> list[int]:
        """The versions that the folder has held, less those since rolled back."""
        held: list[int] = []
        for note in self.notes:
            if note.status in ("start", "accepted", "restored"):
                held = [*held[: held.index(note.version) if note.version in held else None], note.version]
        return held

    def previous(self, current: Adapter) -> int | None:
        earlier = [number for number in self.in_use() if number != self.number_of(current)]
        return earlier[-1] if earlier else None

    def put_in_place(self, adapter: Adapter) -> None:
        """Make the folder hold this version. What it held becomes a version first, so no hand edit is lost."""
        if self.folder is None:
            return
        stale: set[str] = set()
        if (self.folder / MANIFEST).exists():
            present = Adapter.load(self.folder)
            held = self.in_use()
            self.add(present, self.adapter(held[-1]) if held else None, "edited by hand")
            stale = present.files.keys() - adapter.files.keys()
        for path, text in adapter.files.items():
            replace_file(self.folder / path, text.encode())
        for path in stale:
            remove_file(self.folder / path, self.folder)


@contextmanager
def lock(folder: Path) -> Iterator[None]:
    (folder / FOLDER).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / FOLDER / "lock").acquire(blocking=False)
    except Timeout as error:
        raise AdapterError(f"{folder} is being trained by another process") from error
    with held:
        yield


def card_path(folder: Path, version: int) -> Path:
    return folder / FOLDER / f"card-{version}.md"


def restore(folder: Path, number: int | None) -> int:
    """Put a version back, by default the one in use before, with its card."""
    history = History(folder)
    number = history.previous(Adapter.load(folder)) if number is None else number
    if number is None:
        raise AdapterError(f"{folder} has no earlier version")
    adapter = history.adapter(number)
    with lock(folder):
        history = History(folder)
        history.put_in_place(adapter)
        history.note(Note(number, "restored", "by a rollback"))
        (folder / CARD).unlink(missing_ok=True)
        if card_path(folder, number).exists():
            replace_file(folder / CARD, card_path(folder, number).read_bytes())
    return number


def diff(before: Adapter, after: Adapter) -> str:
    lines: list[str] = []
    for path, text in after.changes_from(before).items():
        old, new = before.files.get(path, "").splitlines(), (text or "").splitlines()
        lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "\n".join(lines)
