"""The Lean files of a folder, in import order."""

import os
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.imports import imported_modules
from lean_project.toolchain import find_toolchain


def sources_in(folder: Path) -> list[Path]:
    files: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(place, name) for name in names if _is_source(name)]
    return sorted(file for file in files if file.is_file())  # not a link that leads nowhere


async def lean_files(folder: Path, report: Report = lambda _: None) -> list[Path]:
    """Every Lean file beneath the folder, each after the files that it imports."""
    return list(await imports_between(sources_in(folder), report))


async def imports_between(
    files: Sequence[Path], report: Report = lambda _: None, through: Sequence[Path] = ()
) -> dict[Path, list[Path]]:
    """For each file, in import order: those of the others that it imports, directly or by way of `through`."""
    if len(files) < 2:
        return {file: [] for file in files}
    wanted = {file.resolve() for file in files}
    others = dict.fromkeys(file for file in through if file.resolve() not in wanted)
    direct = await _direct_imports([*files, *others], report)
    graph: dict[Path, list[Path]] = {}
    for file in files:
        reached = list(dict.fromkeys(direct[file]))
        seen = {file, *reached}
        for other in reached:
            more = [each for each in direct[other] if each not in seen] if other in others else []
            seen.update(more)
            reached += more
        graph[file] = [other for other in reached if other not in others]
    try:
        return {file: graph[file] for file in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        raise BadInput(f"import cycle: {' -> '.join(map(str, error.args[1]))}") from error


async def _direct_imports(files: Sequence[Path], report: Report) -> dict[Path, list[Path]]:
    headers = await imported_modules(await find_toolchain(files[0], report), files)
    by_suffix: dict[str, list[Path]] = {}
    for file in files:
        parts = file.resolve().with_suffix("").parts
        for start in range(1, len(parts)):
            by_suffix.setdefault(".".join(parts[start:]), []).append(file)
    graph: dict[Path, list[Path]] = {}
    for file in files:
        matches = (by_suffix.get(module.replace("«", "").replace("»", ""), []) for module in headers[file])
        others = ([match for match in found if match != file] for found in matches)
        graph[file] = [min(found, key=lambda match: len(match.resolve().parts)) for found in others if found]
    return graph


def _is_source(name: str) -> bool:
    return name.endswith(".lean") and name != "lakefile.lean" and not name.startswith(".")
