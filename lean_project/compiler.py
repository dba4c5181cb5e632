"""Compiles a program module by module. Each result is cached under a hash of all that went into it."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import anyio

from lean_project.build import BuildFailure
from lean_project.cache import Report, digest, exclusive
from lean_project.child import run
from lean_project.errors import EnvironmentFailure
from lean_project.imports import imported_modules
from lean_project.toolchain import Toolchain

# Nearly all the time at run time is spent inside Lean's own library, so optimising our C only slows the build.
C_FLAGS = ("-O0", "-DNDEBUG", "-w")
KEEP_UNUSED_SECONDS = 14 * 24 * 3600
KEEP_ENTRIES = 600


async def compile_program(
    toolchain: Toolchain, root: str, texts: dict[Path, bytes], salt: str, program: Path, report: Report
) -> None:
    builds = program.parent.parent
    builds.mkdir(parents=True, exist_ok=True)
    _prune(builds)
    # We compile a copy, so that what is cached matches its hash even if a source is saved meanwhile.
    with tempfile.TemporaryDirectory(prefix="stage-", dir=builds) as stage:
        for name, text in texts.items():
            (Path(stage) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(stage) / name).write_bytes(text)
        build = _Build(toolchain, Path(stage), builds, salt)
        imports = await build.modules_beneath(root, [name for name in texts if name.suffix == ".lean"])
        report(f"Compiling {root} for Lean {toolchain.version}; this happens once")
        # C goes first, so that a machine with no compiler for it finds that out at once.
        objects = [await build.compile_c(name) for name in texts if name.suffix == ".c"]
        await build.link([*await build.compile_modules(imports), *objects], program)


class _Build:
    def __init__(self, toolchain: Toolchain, stage: Path, builds: Path, salt: str) -> None:
        self.toolchain = toolchain
        self.stage = stage
        self.builds = builds
        self.salt = salt
        self.cores = anyio.CapacityLimiter(os.cpu_count() or 1)

    async def modules_beneath(self, root: str, files: list[Path]) -> dict[str, list[str]]:
        """Our modules that the root needs, each after those that it imports."""
        headers = await imported_modules(self.toolchain, [self.stage / file for file in files])
        ours = {".".join(file.with_suffix("").parts): headers[self.stage / file] for file in files}
        if root not in ours:
            raise EnvironmentFailure(f"the source of {root} is missing; install swarm again")
        needed: dict[str, list[str]] = {}
        waiting = [root]
        while waiting:
            if (module := waiting.pop()) not in needed:
                needed[module] = [name for name in ours[module] if name in ours]
                waiting += needed[module]
        try:
            return {module: needed[module] for module in TopologicalSorter(needed).static_order()}
        except CycleError as error:
            raise BuildFailure(f"import cycle: {' -> '.join(error.args[1])}") from error

    async def compile_c(self, source: Path) -> Path:
        await self.call(source.name, self.toolchain.leanc, "-c", source, "-o", source.with_suffix(".o"))
        return source.with_suffix(".o")

    async def compile_modules(self, imports: dict[str, list[str]]) -> list[Path]:
        keys: dict[str, str] = {}
        for module, needs in imports.items():
            text = (self.stage / _source(module)).read_bytes()
            keys[module] = digest(self.salt, module, text, *(keys[need] for need in needs))
        elaborated = {module: anyio.Event() for module in imports}
        objects = {module: self.builds / f"object-{key}" / "module.o" for module, key in keys.items()}

        async def compile_module(module: str) -> None:
            for need in imports[module]:
                await elaborated[need].wait()
            c_file = await self.elaborate(module, self.builds / f"module-{keys[module]}")
            elaborated[module].set()
            async with _entry(objects[module].parent) as draft:
                if draft:
                    await self.call(module, self.toolchain.leanc, "-c", *C_FLAGS, c_file, "-o", draft / "module.o")

        try:
            async with anyio.create_task_group() as group:
                for module in imports:
                    group.start_soon(compile_module, module)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return list(objects.values())

    async def elaborate(self, module: str, entry: Path) -> Path:
        source = _source(module)
        async with _entry(entry) as draft:
            if draft:
                olean = draft / source.with_suffix(".olean").name
                await self.call(module, self.toolchain.lean, source, "-o", olean, "-c", draft / "module.c")
        for artifact in entry.glob(f"{source.stem}.*"):
            (self.stage / source).with_name(artifact.name).symlink_to(artifact)
        return entry / "module.c"

    async def link(self, inputs: list[Path], program: Path) -> None:
        library = self.toolchain.library
        # As `lean` itself does, keep every part of the shared library loaded: the interpreter looks symbols up there.
        keep = ["-Wl,--no-as-needed"] if sys.platform == "linux" else []
        async with _entry(program.parent) as draft:
            if draft:
                flags = ["-leanshared", *keep, f"-L{library}", "-lleanshared", f"-Wl,-rpath,{library}"]
                await self.call(program.name, self.toolchain.leanc, *inputs, *flags, "-o", draft / program.name)

    async def call(self, subject: str, *command: str | Path) -> None:
        async with self.cores:
            environment = {**self.toolchain.environment(), "LEAN_PATH": str(self.stage)}
            finished = await run(command, cwd=self.stage, env=environment)
        if finished.status != 0:
            raise BuildFailure(
                f"{subject} does not compile with Lean {self.toolchain.version} "
                f"(exit status {finished.status}):\n{finished.output}"
            )


def _source(module: str) -> Path:
    return Path(*module.split(".")).with_suffix(".lean")


@asynccontextmanager
async def _entry(entry: Path) -> AsyncIterator[Path | None]:
    """Give a folder to fill, which becomes the entry all at once; or None, if the entry is there already."""
    async with exclusive(entry):
        if entry.exists():
            os.utime(entry)
            yield None
            return
        draft = Path(tempfile.mkdtemp(prefix="stage-", dir=entry.parent))
        try:
            yield draft
            draft.chmod(0o755)
            draft.rename(entry)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _prune(builds: Path) -> None:
    """Drop what is old or beyond the count, and what killed builds left. Anything used in the last hour stays."""
    ages: dict[Path, float] = {}
    for entry in builds.glob("*/"):
        with suppress(FileNotFoundError):  # another build is pruning too
            ages[entry] = time.time() - entry.stat().st_mtime
    for rank, entry in enumerate(sorted(ages, key=ages.__getitem__)):
        unwanted = rank >= KEEP_ENTRIES or ages[entry] > KEEP_UNUSED_SECONDS or entry.name.startswith("stage-")
        if unwanted and ages[entry] > 3600:
            with suppress(FileNotFoundError):
                shutil.rmtree(entry.rename(builds / f"stage-pruned-{os.getpid()}-{entry.name}"))
            entry.with_name(f"{entry.name}.lock").unlink(missing_ok=True)
