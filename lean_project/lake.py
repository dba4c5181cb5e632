"""What Lean needs to know about a file: its toolchain and, inside a Lake project, its module set-up."""

import os
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

import anyio
import msgspec

from lean_project.cache import Report, cache_folder, digest, exclusive
from lean_project.child import Finished, run
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.toolchain import SUPPORTED_VERSION, Toolchain, find_toolchain

LAKEFILES = ("lakefile.lean", "lakefile.toml")
BUILD_ADVICE = "Run `lake build` there (with Mathlib, `lake exe cache get` first)"
REBUILD_SECONDS = 300
_NEEDS_BUILD = 3  # Lake's exit status


@dataclass(frozen=True)
class FileSetup:
    path: Path
    toolchain: Toolchain
    project: Path | None
    module: str
    setup_json: str  # Lean's `ModuleSetup`
    search_path: tuple[Path, ...]  # without the toolchain's own library
    readable: tuple[Path, ...]  # all that a confined Lean may read of the user's files
    imports_built_at: int = 0  # changes when one of the project's own compiled imports does

    @property
    def place(self) -> Hashable:
        """A process may read only what the file that started it could, so it serves only files with the same place."""
        return self.toolchain.prefix, self.project, frozenset(self.readable) - {self.path}, self.imports_built_at


class _ModuleSetup(msgspec.Struct, rename="camel"):
    name: str
    is_module: bool = False
    import_arts: dict[str, list[list[str] | str]] = {}
    dynlibs: list[str] = []
    plugins: list[str | dict[str, str | None]] = []
    options: dict[str, bool | int | str] = {}

    def files(self, project: Path) -> set[Path]:
        groups = [group for artifacts in self.import_arts.values() for group in artifacts]
        names = [name for group in groups for name in ([group] if isinstance(group, str) else group)]
        plugins = [plugin if isinstance(plugin, str) else plugin["path"] or "" for plugin in self.plugins]
        return {project / name for name in (*names, *self.dynlibs, *plugins)}


def named_files(setup: FileSetup) -> set[Path]:
    """The compiled imports, libraries and plugins that Lake named."""
    return msgspec.json.decode(setup.setup_json, type=_ModuleSetup).files(setup.project or Path())


def project_root(path: Path) -> Path | None:
    path = path.resolve()
    return next((place for place in (path, *path.parents) if any((place / f).is_file() for f in LAKEFILES)), None)


def was_built_with_sorry(path: Path) -> bool:
    """Whether the file's last build, in Lake's usual place, mentions `sorry`. A macro can hide that from its text."""
    if (project := project_root(path)) is None:
        return False
    parts = path.resolve().relative_to(project).with_suffix("").parts
    stems = (project.joinpath(".lake/build/lib/lean", *parts[start:]) for start in range(len(parts)))
    compiled = (Path(f"{stem}{suffix}") for stem in stems for suffix in (".olean", ".olean.private"))
    return any(b"sorryAx" in file.read_bytes() for file in compiled if file.is_file())


async def setup_file(path: Path, report: Report) -> FileSetup:
    """Ask again after a file that this one imports has changed: that is what brings the import up to date."""
    project = project_root(path) or project_root(path.absolute().parent)  # a link may lead out of its project
    path = path.resolve()
    toolchain = await find_toolchain(project or path, report)
    if project is None:
        search_path = _folders(os.environ.get("LEAN_PATH", ""), Path.cwd(), toolchain)
        setup = _ModuleSetup("_stdin")  # the name that plain `lean` gives a file
        setup_json = msgspec.json.encode(setup).decode()
        return FileSetup(path, toolchain, None, setup.name, setup_json, search_path, (path, *search_path))
    lake = _Lake(toolchain, project)
    # Two Lakes in one project would compile its lakefile, or a stale import, over each other.
    async with exclusive(cache_folder() / "toolchains" / f"lake-{digest(str(project))}"):
        search_path = await lake.folders("LEAN_PATH")
        setup_json = await lake.setup_json(path, report)
    try:
        setup = msgspec.json.decode(setup_json, type=_ModuleSetup)
    except msgspec.DecodeError as error:
        raise EnvironmentFailure(
            f"cannot read what the Lake of Lean {toolchain.version} reports ({error}); "
            f"swarm is tested with Lean {SUPPORTED_VERSION}"
        ) from error
    files = setup.files(project)
    folders = {file.parent for file in files}
    elsewhere = sorted(folder for folder in folders if not any(map(folder.is_relative_to, search_path)))
    own = tuple(f"{folder}{os.sep}" for folder in search_path if project_root(folder) == project)
    built_at = max(
        (file.stat().st_mtime_ns for file in files if str(file).startswith(own) and file.exists()), default=0
    )
    readable = (path, *search_path, *elsewhere)
    return FileSetup(path, toolchain, project, setup.name, setup_json, search_path, readable, built_at)


@dataclass(frozen=True)
class _Lake:
    toolchain: Toolchain
    project: Path

    async def run(self, *arguments: str | Path) -> Finished:
        # Lake would otherwise clone missing dependencies and download their caches, unasked.
        environment = {**self.toolchain.environment(), "GIT_ALLOW_PROTOCOL": "file"}
        command = [self.toolchain.lake, "--no-cache", "--keep-toolchain", *arguments]
        return await run(command, cwd=self.project, env=environment)

    async def folders(self, variable: str) -> tuple[Path, ...]:
        finished = await self.run("env")
        if finished.status != 0:
            raise EnvironmentFailure(f"Lake cannot load {self.project}. {BUILD_ADVICE}. It said:\n{finished.output}")
        variables = dict(line.partition("=")[::2] for line in finished.stdout.splitlines())
        return _folders(variables[variable], self.project, self.toolchain)

    async def own_folders(self, variable: str) -> list[Path]:
        return [folder for folder in await self.folders(variable) if project_root(folder) == self.project]

    async def setup_json(self, path: Path, report: Report) -> str:
        finished = await self.run("setup-file", "--no-build", path)
        if finished.status == _NEEDS_BUILD:
            stale = [line[2:].partition(":")[0] for line in finished.stderr.splitlines() if line.startswith("- ")]
            finished = await self.rebuild(path, stale, report)
        if finished.status != 0:
            raise BadInput(f"the imports of {path} cannot be loaded:\n{_errors(finished)}")
        return finished.stdout.strip().splitlines()[-1]

    async def rebuild(self, path: Path, stale: list[str], report: Report) -> Finished:
        """Catch up with edits to the project's own files, as an editor does. Never build it anew, nor a dependency."""
        own = await self.own_folders("LEAN_SRC_PATH")
        files = (Path(*module.replace("«", "").replace("»", "").split(".")).with_suffix(".lean") for module in stale)
        all_own = all(any((folder / file).exists() for folder in own) for file in files)
        built_before = any(any(folder.rglob("*.olean")) for folder in await self.own_folders("LEAN_PATH"))
        if stale and all_own and built_before:
            report(f"Rebuilding {', '.join(stale)} for {path.name}")
            with anyio.move_on_after(REBUILD_SECONDS):
                return await self.run("setup-file", path)
        raise EnvironmentFailure(
            f"the imports of {path.name} are not built, or out of date, in {self.project}. {BUILD_ADVICE}"
        )


def _errors(finished: Finished) -> str:
    """Lake's log is mostly replayed warnings and command lines."""
    return "\n".join(line for line in finished.stderr.splitlines() if line.startswith("error:")) or finished.output


def _folders(variable: str, base: Path, toolchain: Toolchain) -> tuple[Path, ...]:
    folders = dict.fromkeys(base / entry for entry in variable.split(os.pathsep) if entry)
    return tuple(folder for folder in folders if folder != toolchain.library)
