"""What two machines must have in common for their Leans to give the same answers."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lean_project.build import sources_digest
from lean_project.lake import FileSetup, named_files
from lean_project.toolchain import Toolchain

_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Likeness:
    lean: str
    server: str
    imports: dict[str, int | None]  # a checksum for each compiled module; None if it is missing

    @classmethod
    def here(cls, toolchain: Toolchain, imports: list[str]) -> "Likeness":
        lean = f"{toolchain.version} ({toolchain.githash[:8]})" if toolchain.githash else toolchain.version
        return cls(lean, sources_digest(), {name: _checksum(Path(name)) for name in imports})

    def fault(self, wanted: "Likeness") -> str | None:
        if self.lean != wanted.lean:
            return f"it has Lean {self.lean}, not {wanted.lean}"
        if self.server != wanted.server:
            return "it has another version of swarm"
        if not (others := [name for name, checksum in wanted.imports.items() if self.imports[name] != checksum]):
            return None
        how = "is missing" if self.imports[others[0]] is None else "differs"
        return f"its import {others[0]} {how}" + (f", and {len(others) - 1} more" if others[1:] else "")


def compiled_imports(setup: FileSetup) -> list[str]:
    """All but the toolchain's. Outside a project nothing says which are imported, so it is all on the search path."""
    if setup.project:
        return sorted(str(file) for file in named_files(setup) if file.suffix == ".olean")
    return sorted(str(file) for folder in setup.search_path for file in folder.rglob("*.olean"))


def _checksum(path: Path) -> int | None:
    try:
        status = path.stat()
        return _read_checksum(path, status.st_size, status.st_mtime_ns)
    except OSError:
        return None


@cache
def _read_checksum(path: Path, size: int, changed: int) -> int:
    """CRC-32 is quick, and this looks for accidents: against a node that lies there is the verdict."""
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
