"""Which files and holes the user asked for."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from lean_project.cache import Report
from lean_project.document import Hole
from lean_project.errors import BadInput
from lean_project.folder import imports_between, lean_files, sources_in
from lean_project.lake import project_root, was_built_with_sorry
from lean_project.source import Source

# `apply?` may leave a `sorry`. A file with a zero byte is UTF-16, where no word would be seen, and gets its message.
_SIGNS_OF_WORK = (b"sorry", b"admit", b"stop", b"apply?", b"\0")
_PLACE = re.compile(r"(.+?):(\d+)(?::\d+)?:?")  # with a column too, as Lean's messages have it


@dataclass(frozen=True)
class Target:
    path: Path
    lines: tuple[int, ...] = ()  # all holes if empty
    is_named: bool = True  # by the user, rather than found in a folder
    source: Source | None = None  # in place of what the file holds; such a target is never written

    def can_be_skipped(self) -> bool:
        """Most files of a project have no hole, and elaborating them all would take as long as building it."""
        return not (self.is_named or self.spells(*_SIGNS_OF_WORK) or was_built_with_sorry(self.path))

    def spells(self, *words: bytes) -> bool:
        """Any of them. A file that cannot be read may do, and opening it gives the message."""
        if not (self.path.is_file() and os.access(self.path, os.R_OK)):
            return True
        text = self.path.read_bytes()
        return any(word in text for word in words)


async def find_targets(paths: Iterable[str | PathLike[str]], report: Report) -> list[Target]:
    """Each path is a file, `File.lean:LINE` or a folder. A file that is named twice is worked on once.

    The files of Lake projects come in import order.
    """
    targets: dict[Path, Target] = {}
    for text in (fspath(path) for path in paths):
        if Path(text).is_dir():
            found = [Target(file, is_named=False) for file in await lean_files(Path(text), report)]
            if not found:
                raise BadInput(f"{text}: the folder has no .lean files")
        elif (place := _PLACE.fullmatch(text)) and not Path(text).exists():
            found = [Target(Path(place[1]), (int(place[2]),))]
        else:
            found = [Target(Path(text))]
        for target in found:
            _check_spelling(target.path)
            earlier = targets.setdefault(target.path.resolve(), target)
            lines = (*earlier.lines, *target.lines) if earlier.lines and target.lines else ()
            targets[target.path.resolve()] = Target(earlier.path, lines, earlier.is_named or target.is_named)
    if targets and not any(map(os.path.lexists, targets)):  # a run of nothing would be the one that `resume` takes
        raise BadInput(f"{', '.join(str(target.path) for target in targets.values())}: no such file")
    order = dict.fromkeys([*await imports_among(list(targets), report), *targets])
    return [targets[path] for path in order]


async def imports_among(paths: Sequence[Path], report: Report) -> dict[Path, list[Path]]:
    """For those in Lake projects, in import order: the others that each imports, by way of any file of its project."""
    roots = {path: root for path in paths if (root := project_root(path))}
    through = [file for root in set(roots.values()) for file in sources_in(root)] if len(roots) > 1 else []
    return await imports_between(list(roots), report, through)


def _check_spelling(path: Path) -> None:
    if path.is_symlink() and not path.exists():
        raise BadInput(f"{path}: the link leads to no file")
    try:
        f"{path.absolute()}{path.resolve()}".encode()
    except UnicodeEncodeError as error:
        raise BadInput(f"{path.absolute()}: the path is not UTF-8, or your locale is not; rename it") from error


def select_holes(holes: Sequence[Hole], source: Source, target: Target, theorems: Sequence[str]) -> list[Hole]:
    """A line means the holes on it or, if it has none, those of the declaration that it is in."""
    chosen = [hole for hole in holes if not theorems or any(is_called(hole.name, name) for name in theorems)]
    if not target.lines:
        return chosen
    wanted: set[Hole] = set()
    for line in target.lines:
        around = [h for h in holes if source.line_of(h.command.start) <= line <= source.line_of(h.command.stop)]
        if not around:
            raise BadInput(f"{target.path}:{line}: there is no `sorry` on this line or in its declaration")
        wanted.update([hole for hole in around if hole.line == line] or around)
    return [hole for hole in chosen if hole in wanted]


def is_called(full_name: str, name: str) -> bool:
    return f".{full_name}".endswith(f".{name}")
