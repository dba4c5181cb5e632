"""Which modules a file imports, as Lean's own header parser reads them."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from lean_project.child import run
from lean_project.errors import EnvironmentFailure
from lean_project.toolchain import Toolchain

_FILES_PER_CALL = 500  # keeps the command line short


class _Import(msgspec.Struct):
    module: str


class _Header(msgspec.Struct):
    imports: list[_Import]


class _Parsed(msgspec.Struct):
    result: _Header | None = None


class _Reply(msgspec.Struct):
    imports: list[_Parsed]


async def imported_modules(toolchain: Toolchain, files: Sequence[Path]) -> dict[Path, list[str]]:
    """A file whose header cannot be read imports nothing here; elaborating it gives the real message."""
    found: dict[Path, list[str]] = {}
    for start in range(0, len(files), _FILES_PER_CALL):
        batch = files[start : start + _FILES_PER_CALL]
        finished = await run([toolchain.lean, "--deps-json", *(file.absolute() for file in batch)])
        if finished.status != 0:
            raise EnvironmentFailure(f"`lean --deps-json` failed: {finished.output}")
        for file, parsed in zip(batch, msgspec.json.decode(finished.stdout, type=_Reply).imports, strict=True):
            found[file] = list(dict.fromkeys(each.module for each in parsed.result.imports)) if parsed.result else []
    return found
