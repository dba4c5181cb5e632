"""The checks behind `swarm doctor`."""

import platform
import sqlite3
import tempfile
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from lean_project import confine
from lean_project.build import PROGRAMS, is_built, native_program
from lean_project.cache import Report, cache_folder
from lean_project.errors import EnvironmentFailure
from lean_project.lake import BUILD_ADVICE, project_root
from lean_project.toolchain import SUPPORTED_VERSION, Toolchain, existing_toolchain, find_toolchain
from swarm.home import home

EXTRAS = {"codex": "openai_codex", "policy": "trl", "ray": "ray"}


class State(StrEnum):
    OK = "ok"
    NOTE = "note"
    BROKEN = "broken"


@dataclass(frozen=True)
class Finding:
    state: State
    subject: str
    detail: str


async def checkup(folder: Path, install: bool, report: Report) -> AsyncIterator[Finding]:
    yield Finding(State.OK, "swarm", f"{version('swarm-prover')} on Python {platform.python_version()}")
    yield _writable("home", home(), "SWARM_HOME")
    yield _writable("cache", cache_folder(), "SWARM_CACHE")
    yield _sqlite()
    try:
        toolchain = await (find_toolchain if install else existing_toolchain)(folder, report)
    except (EnvironmentFailure, OSError) as error:
        yield Finding(State.BROKEN, "Lean", str(error))
    else:
        yield _lean(toolchain)
        if toolchain:
            for root in PROGRAMS:
                yield await _program(toolchain, root, install, report)
    if project := project_root(folder):
        built = (project / ".lake" / "build").is_dir()
        detail = str(project) if built else f"{project} has not been built. {BUILD_ADVICE}"
        yield Finding(State.OK if built else State.NOTE, "project", detail)
    yield _confinement()
    for extra, module in EXTRAS.items():
        if find_spec(module):
            yield Finding(State.OK, extra, "installed")
        else:
            yield Finding(State.NOTE, extra, f"optional; to get it, install swarm again with the `[{extra}]` extra")


def _writable(subject: str, folder: Path, variable: str) -> Finding:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"probe")
    except OSError as error:
        return Finding(State.BROKEN, subject, f"cannot write in {folder}: {error.strerror}; set {variable} to move it")
    return Finding(State.OK, subject, str(folder))


def _sqlite() -> Finding:
    with closing(sqlite3.connect(":memory:")) as database:
        if database.execute("select sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
            return Finding(State.OK, "SQLite", sqlite3.sqlite_version)
    return Finding(State.BROKEN, "SQLite", "built without FTS5, which the library needs; use a Python from uv or conda")


def _lean(toolchain: Toolchain | None) -> Finding:
    if toolchain is None:
        advice = f"`swarm doctor --install`, or the first proof, installs {SUPPORTED_VERSION} (about 4 GB)"
        return Finding(State.NOTE, "Lean", f"none found; {advice}")
    detail = f"{toolchain.version} in {toolchain.prefix}"
    if toolchain.version.split(".")[:2] != SUPPORTED_VERSION.split(".")[:2]:
        return Finding(State.NOTE, "Lean", f"{detail}; swarm is tested with {SUPPORTED_VERSION} only")
    return Finding(State.OK, "Lean", detail)


async def _program(toolchain: Toolchain, root: str, install: bool, report: Report) -> Finding:
    subject = root.rpartition(".")[2].lower()
    if not install and not is_built(toolchain, root):
        return Finding(State.NOTE, subject, "not compiled yet; `swarm doctor --install`, or the first proof, does it")
    try:
        return Finding(State.OK, subject, str(await native_program(toolchain, root, report)))
    except (EnvironmentFailure, OSError) as error:
        return Finding(State.BROKEN, subject, str(error))


def _confinement() -> Finding:
    if gaps := confine.gaps():
        advice = "verify strangers' files in a container, or on Linux with Landlock enabled or bubblewrap installed"
        return Finding(State.NOTE, "confinement", f"code in a Lean file can {' and '.join(gaps)}; {advice}")
    return Finding(State.OK, "confinement", " and ".join(confine.means()))
