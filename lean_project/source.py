"""A Lean file's bytes, and edits that change no byte outside their ranges."""

import codecs
import difflib
import hashlib
import os
import re
import shutil
import tempfile
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lean_project.errors import BadInput

MAX_FILE_BYTES = 16 * 2**20


@dataclass(frozen=True, order=True)
class Edit:
    """Replaces a range of `Source.text`, counted in bytes."""

    start: int
    stop: int
    text: str


def edited(text: bytes, edits: Iterable[Edit]) -> bytes:
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text.encode()]
        position = edit.stop
    return b"".join([*pieces, text[position:]])


class Source:
    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self._mark = len(codecs.BOM_UTF8) if raw.startswith(codecs.BOM_UTF8) else 0
        self.text = raw[self._mark :].replace(b"\r\n", b"\n")  # what Lean sees, and what its offsets count

    @classmethod
    def read(cls, path: Path) -> "Source":
        if not path.is_file():
            raise BadInput(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        if path.suffix.lower() != ".lean":
            raise BadInput(f"{path}: not a Lean file (its name must end in .lean)")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        try:
            source = cls(path.read_bytes())
            decoded = source.text.decode()
        except PermissionError as error:
            raise BadInput(f"{path}: cannot be read ({error.strerror})") from error
        except UnicodeDecodeError as error:
            line = source.line_of(error.start)
            raise BadInput(f"{path}:{line}: not UTF-8 text, which Lean requires; save it as UTF-8") from error
        if "\0" in decoded:
            raise BadInput(f"{path}: has NUL bytes, so it is binary or UTF-16; save it as UTF-8")
        if not decoded.strip():
            raise BadInput(f"{path}: the file is empty")
        return source

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()

    def line_of(self, offset: int) -> int:
        return bisect_left(self._newlines, offset) + 1

    def with_edits(self, edits: Iterable[Edit]) -> "Source":
        """New lines end as the line that they are put on does."""
        raw_edits = (
            Edit(self._raw(edit.start), self._raw(edit.stop), edit.text.replace("\n", self._ending(edit.start)))
            for edit in edits
        )
        return Source(edited(self.raw, raw_edits))

    def _raw(self, offset: int) -> int:
        return self._mark + offset + bisect_left(self._returns, offset)

    def _ending(self, offset: int) -> str:
        if not self._newlines:
            return "\n"
        newline = self._newlines[min(self.line_of(offset), len(self._newlines)) - 1]
        return "\r\n" if self._raw(newline + 1) - self._raw(newline) == 2 else "\n"

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer(b"\n", self.text)]

    @cached_property
    def _returns(self) -> list[int]:
        """The offsets in `text` of the newlines that had a carriage return."""
        return [match.start() - self._mark - index for index, match in enumerate(re.finditer(b"\r\n", self.raw))]


def file_digest(path: Path) -> str | None:
    return Source(path.read_bytes()).digest if path.is_file() and os.access(path, os.R_OK) else None


def check_writable(path: Path) -> None:
    target = path.resolve()
    if target.is_dir():
        raise BadInput(f"{path}: is a folder, not a file")
    if target.exists() and not target.is_file():  # writing replaces it, which root may do even to /dev/null
        raise BadInput(f"{path}: not a regular file")
    # The mode counts for root too: renaming over a read-only file would succeed, against its owner's wish.
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise BadInput(f"{path}: the file is read-only; use --output or --diff, or make it writable")
    if not target.parent.is_dir():
        raise BadInput(f"{path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise BadInput(f"{path}: its folder is read-only; use --output or --diff")


def write_atomically(path: Path, content: bytes, *, expected: bytes | None = None) -> bool:
    """Replace the file, or what it links to. False, with nothing written, if it no longer holds `expected`."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".swarm-", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
            if os.geteuid() == 0:
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
        if expected is not None and not (target.exists() and target.read_bytes() == expected):
            return False
        draft.replace(target)
    return True


def unified_diff(path: Path, old: Source, new: Source) -> str:
    def lines(source: Source) -> list[str]:
        *whole, last = source.raw.decode().split("\n")
        return [f"{line}\n" for line in whole] + ([f"{last}\n\\ No newline at end of file\n"] if last else [])

    return "".join(difflib.unified_diff(lines(old), lines(new), str(path), str(path)))
