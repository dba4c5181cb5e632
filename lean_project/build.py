"""Our Lean programs, compiled once for the user's toolchain."""

import os
from functools import cache
from pathlib import Path

from lean_project.cache import Report, cache_folder, digest
from lean_project.errors import EnvironmentFailure
from lean_project.toolchain import Toolchain

SOURCES = Path(__file__).parent / "lean"
PROGRAMS = ("Swarm.Server", "Swarm.Judge")
RECIPE = "1"  # raise it when the compiler's flags or the cache's layout change


class BuildFailure(EnvironmentFailure):
    """Our sources do not compile with this toolchain."""


async def native_program(toolchain: Toolchain, root: str, report: Report, sources: Path = SOURCES) -> Path:
    """The executable whose `main` is in the module `root`."""
    texts = _read(sources)
    program = _location(toolchain, root, texts)
    try:
        os.utime(program.parent)  # pruning goes by last use
    except PermissionError:
        return program  # built by another user of the cache, as in a container image
    except FileNotFoundError:
        from lean_project.compiler import compile_program

        await compile_program(toolchain, root, texts, _salt(toolchain), program, report)
    return program


def is_built(toolchain: Toolchain, root: str) -> bool:
    return _location(toolchain, root, _read(SOURCES)).exists()


@cache
def identity(toolchain: Toolchain) -> str:
    """Changes with the toolchain and with our sources."""
    return _location(toolchain, "", _read(SOURCES)).parent.name


def sources_digest() -> str:
    return digest(*(digest(str(name), text) for name, text in _read(SOURCES).items()))


def _read(sources: Path) -> dict[Path, bytes]:
    files = sorted([*sources.glob("Swarm/**/*.lean"), *sources.glob("*.c")])
    return {file.relative_to(sources): file.read_bytes() for file in files}


def _salt(toolchain: Toolchain) -> str:
    return digest(RECIPE, str(toolchain.prefix), toolchain.version, toolchain.githash)


def _location(toolchain: Toolchain, root: str, texts: dict[Path, bytes]) -> Path:
    key = digest(_salt(toolchain), root, *(digest(str(name), text) for name, text in texts.items()))
    return cache_folder() / "builds" / f"program-{key}" / root.lower().replace(".", "-")
