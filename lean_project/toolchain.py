"""Finds the Lean that a file should be checked with."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lean_project.cache import Report, cache_folder, digest
from lean_project.child import run
from lean_project.errors import EnvironmentFailure

SUPPORTED_VERSION = "4.33.0"


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    githash: str

    @property
    def lean(self) -> Path:
        return self.prefix / "bin" / "lean"

    @property
    def lake(self) -> Path:
        return self.prefix / "bin" / "lake"

    @property
    def leanc(self) -> Path:
        return self.prefix / "bin" / "leanc"

    @property
    def library(self) -> Path:
        return self.prefix / "lib" / "lean"

    def environment(self) -> dict[str, str]:
        """The user's environment, with this toolchain first on PATH."""
        path = os.pathsep.join([str(self.prefix / "bin"), os.environ.get("PATH", os.defpath)])
        return {**os.environ, "PATH": path, "LEAN_SYSROOT": str(self.prefix)}


async def find_toolchain(near: Path, report: Report) -> Toolchain:
    """The toolchain for a file or folder. Lean is installed if the machine has none."""
    if found := await existing_toolchain(near, report):
        return found
    from lean_project.install import install_lean

    await install_lean(SUPPORTED_VERSION, managed_prefix(), report)
    return await find_toolchain(near, report)


async def existing_toolchain(near: Path, report: Report) -> Toolchain | None:
    """What elan selects for the place, else `lean` on PATH, else our own installation."""
    if sys.platform == "win32":
        raise EnvironmentFailure("Windows is not supported; run swarm inside WSL")
    near = near.absolute()
    folder = next(place for place in (near, *near.parents) if place.is_dir())
    pin = pinned_toolchain(folder)
    on_path = shutil.which("lean")
    elan = _elan()
    if elan and (pin or not on_path or Path(on_path).parent == elan.parent):
        selected = await run([elan, "which", "lean"], cwd=folder)
        if selected.status == 0:
            return await _describe(Path(selected.stdout.strip()))
        if pin:
            raise EnvironmentFailure(
                f"elan cannot provide {pin}; try `elan toolchain install {pin}`\n{selected.output}"
            )
        if on_path and Path(on_path).parent == elan.parent:
            on_path = None  # elan's stand-in, with no toolchain behind it
    leans = [Path(on_path)] if on_path else []
    if is_installed(managed_prefix()):
        leans.append(managed_prefix() / "bin" / "lean")
    found = [await _describe(lean) for lean in leans]
    for toolchain in found:
        if pin is None or pin.rpartition(":")[2].removeprefix("v") == toolchain.version:
            return toolchain
    if found:
        report(f"lean-toolchain asks for {pin}, but elan is not installed: using Lean {found[0].version}")
    return found[0] if found else None


def pinned_toolchain(folder: Path) -> str | None:
    for place in (folder, *folder.parents):
        if (file := place / "lean-toolchain").is_file():
            return file.read_text(encoding="utf-8-sig", errors="replace").strip() or None
    return None


def managed_prefix() -> Path:
    return cache_folder() / "toolchains" / f"lean-{SUPPORTED_VERSION}"


def installed_marker(prefix: Path) -> Path:
    return prefix / ".installed"


def is_installed(prefix: Path) -> bool:
    return installed_marker(prefix).exists()


def _elan() -> Path | None:
    home = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
    found = shutil.which("elan") or shutil.which("elan", path=home / "bin")
    return Path(found) if found else None


class _Description(msgspec.Struct):
    prefix: str
    version: str
    githash: str


async def _describe(lean: Path) -> Toolchain:
    """Ask a `lean` about itself once, and remember the answer for as long as the program is unchanged."""
    lean = lean.resolve()
    status = lean.stat()
    note = cache_folder() / "toolchains" / f"{digest('1', str(lean), f'{status.st_ino} {status.st_mtime_ns}')}.json"
    try:
        known = msgspec.json.decode(note.read_bytes(), type=_Description)
    except (OSError, msgspec.DecodeError):
        known = await _ask(lean)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(msgspec.json.encode(known))  # a torn note does not decode, and is made again
    return Toolchain(Path(known.prefix), known.version, known.githash)


async def _ask(lean: Path) -> _Description:
    banner = await run([lean, "--version"])
    version = re.search(r"version (4\.[^,)\s]+)", banner.stdout)
    if banner.status != 0 or version is None:
        raise EnvironmentFailure(f"{lean} is not a working Lean 4: {banner.output or f'exit status {banner.status}'}")
    prefix = await run([lean, "--print-prefix"])
    githash = await run([lean, "--githash"])
    return _Description(prefix.stdout.strip(), version[1], githash.stdout.strip())
