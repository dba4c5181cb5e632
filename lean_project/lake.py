"""What Lean needs to know about a file: its toolchain and, inside a Lake project, its module set-up."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lean_project.cache import Report
from lean_project.child import Finished, run
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.toolchain import Toolchain, find_toolchain

LAKEFILES = ("lakefile.lean", "lakefile.toml")
BUILD_ADVICE = "Run `lake build` there (with Mathlib, `lake exe cache get` first)"


@dataclass(frozen=True)
class FileSetup:
    path: Path
    toolchain: Toolchain
    project: Path | None
    module: str
    setup_json: str  # Lean's `ModuleSetup`
    search_path: tuple[Path, ...]  # without the toolchain's own library
    readable: tuple[Path, ...]  # all that a confined Lean may read of the user's files


class _ModuleSetup(msgspec.Struct, rename="camel"):
    name: str
    is_module: bool = False
    import_arts: dict[str, list[list[str] | str]] = {}
    dynlibs: list[str] = []
    plugins: list[str | dict[str, str | None]] = []
    options: dict[str, bool | int | str] = {}

    def files(self) -> set[Path]:
        groups = [group for artifacts in self.import_arts.values() for group in artifacts]
        names = [name for group in groups for name in ([group] if isinstance(group, str) else group)]
        plugins = [plugin if isinstance(plugin, str) else plugin["path"] or "" for plugin in self.plugins]
        return {Path(name) for name in (*names, *self.dynlibs, *plugins)}


def project_root(path: Path) -> Path | None:
    path = path.resolve()
    return next((place for place in (path, *path.parents) if any((place / f).is_file() for f in LAKEFILES)), None)


async def setup_file(path: Path, report: Report) -> FileSetup:
    path = path.resolve()
    toolchain = await find_toolchain(path, report)
    project = project_root(path)
    if project is None:
        search_path = _search_path(os.environ.get("LEAN_PATH", ""), Path.cwd(), toolchain)
        setup = _ModuleSetup("_stdin")  # the name that plain `lean` gives a file
        setup_json = msgspec.json.encode(setup).decode()
        return FileSetup(path, toolchain, None, setup.name, setup_json, search_path, (path, *search_path))
    setup_json = await _lake_setup(toolchain, project, path)
    setup = msgspec.json.decode(setup_json, type=_ModuleSetup)
    search_path = await _project_search_path(toolchain, project)
    folders = {(project / file).parent for file in setup.files()}
    elsewhere = sorted(folder for folder in folders if not any(map(folder.is_relative_to, search_path)))
    return FileSetup(path, toolchain, project, setup.name, setup_json, search_path, (path, *search_path, *elsewhere))


async def _lake(toolchain: Toolchain, project: Path, *arguments: str | Path) -> Finished:
    return await run([toolchain.lake, *arguments], cwd=project, env=toolchain.environment())


async def _lake_setup(toolchain: Toolchain, project: Path, path: Path) -> str:
    finished = await _lake(toolchain, project, "setup-file", "--no-build", "--no-cache", path)
    if finished.status == 0:
        return finished.stdout.strip().splitlines()[-1]
    if finished.status == 3 or "out-of-date" in finished.stderr:
        raise EnvironmentFailure(
            f"the imports of {path.name} are not built, or out of date, in {project}. {BUILD_ADVICE}"
        )
    raise BadInput(f"Lake cannot set up {path}:\n{finished.output}")


async def _project_search_path(toolchain: Toolchain, project: Path) -> tuple[Path, ...]:
    finished = await _lake(toolchain, project, "env", "printenv", "LEAN_PATH")
    if finished.status != 0:
        raise EnvironmentFailure(f"`lake env` failed in {project}:\n{finished.output}")
    return _search_path(finished.stdout.strip(), project, toolchain)


def _search_path(variable: str, base: Path, toolchain: Toolchain) -> tuple[Path, ...]:
    folders = dict.fromkeys(base / entry for entry in variable.split(os.pathsep) if entry)
    return tuple(folder for folder in folders if folder != toolchain.library)
