"""Files that survive a kill: an append-only log of JSON lines, and replacement of a whole file."""

from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from adapters.errors import AdapterError

T = TypeVar("T")
_HEADER = b'{"format":1}\n'


class Records(Generic[T]):
    """With no path nothing is stored, as in a simulation."""

    def __init__(self, path: Path | None, kind: Any) -> None:
        self._path = path
        self._decoder = msgspec.json.Decoder(kind)
        self._torn_at: int | None = None

    def read(self) -> list[T]:
        if self._path is None or not self._path.exists():
            return []
        data = self._path.read_bytes()
        if not data.startswith(_HEADER):
            raise AdapterError(f"{self._path} is damaged, or was written by another version")
        end = data.rindex(b"\n") + 1
        self._torn_at = end if end < len(data) else None
        try:
            return self._decoder.decode_lines(data[len(_HEADER) : end])
        except msgspec.DecodeError as error:
            raise AdapterError(f"{self._path} is damaged: {error}") from error

    def append(self, record: T) -> None:
        if self._path is None:
            return
        if not self._path.exists():
            replace_file(self._path, _HEADER)
        with self._path.open("ab") as file:
            if self._torn_at is not None:
                file.truncate(self._torn_at)
                self._torn_at = None
            file.write(msgspec.json.encode(record) + b"\n")


def replace_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    draft.write_bytes(data)
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path)


def remove_file(path: Path, root: Path) -> None:
    """Also removes the folders below `root` that this leaves empty."""
    path.unlink(missing_ok=True)
    for folder in path.parents:
        if folder == root or not folder.is_dir() or any(folder.iterdir()):
            break
        folder.rmdir()
