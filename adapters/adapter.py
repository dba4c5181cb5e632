"""An adapter: an immutable set of text files that says how workers behave. docs/adapters.md gives the format."""

import hashlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, TypeVar

import msgspec

from adapters import front_matter
from adapters.errors import AdapterError
from adapters.manifest import FORMAT, Manifest

T = TypeVar("T")

MANIFEST = "adapter.toml"
INSTRUCTIONS = "ADAPTER.md"
COORDINATION = "coordination.toml"
CARD = "CARD.md"  # describes the adapter and is no part of it
LORA = "lora"  # the folder of a policy's weights, which the adapter only names
MAX_FILES = 5_000
MAX_BYTES = 16 * 2**20
_PATH = re.compile(r"\w[\w.+ -]{0,99}(/\w[\w.+ -]{0,99}){0,7}")


class Skill(msgspec.Struct, frozen=True):
    name: str
    description: str
    prose: str
    steps_text: str = ""
    where: str = ""

    def steps(self, kind: type[T]) -> list[T]:
        """The `[[steps]]` of steps.toml, as the application's own type."""
        table = parse_toml(self.steps_text, self.where)
        if unknown := table.keys() - {"steps"}:
            raise AdapterError(f"{self.where}: only [[steps]] may be here, not `{min(unknown)}`")
        entries = convert(table.get("steps", []), list[dict[str, Any]], self.where)
        return [convert(entry, kind, f"{self.where}, step {number}") for number, entry in enumerate(entries, 1)]


class Tool(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """tools/NAME/tool.toml. The program is tools/NAME/run.py: text on standard input, the answer on its output."""

    description: str
    example_input: str = ""
    example_output: str = ""
    format: Literal[1] = 1
    name: str = ""
    program: str = ""


class Adapter:
    def __init__(self, files: Mapping[str, str], origin: str = "") -> None:
        self.files: Mapping[str, str] = MappingProxyType(dict(sorted(files.items())))
        self._prefix = f"{origin}/" if origin else ""
        for path in files:
            if not _PATH.fullmatch(path):
                raise AdapterError(f"{self._prefix}{path!r} is not a plain relative path")
        if MANIFEST not in files:
            raise AdapterError(f"{self._prefix}{MANIFEST} is missing")
        table = self.toml(MANIFEST)
        if table.get("format") != FORMAT:
            found = repr(table["format"]) if "format" in table else "missing"
            raise AdapterError(f"{self._prefix}{MANIFEST}: `format` is {found}, and this version reads only {FORMAT}")
        self.manifest = convert(table, Manifest, self._prefix + MANIFEST)

    @classmethod
    def load(cls, folder: Path | str) -> "Adapter":
        root = Path(folder)
        if not (root / MANIFEST).is_file():
            raise AdapterError(f"{root} is not an adapter: it has no {MANIFEST}")
        files: dict[str, str] = {}
        size = 0
        for path in _walk(root, root / LORA):
            size += path.stat().st_size
            if size > MAX_BYTES or len(files) >= MAX_FILES:
                raise AdapterError(f"{root} is too large: the limits are {MAX_FILES} files and {MAX_BYTES >> 20} MiB")
            try:
                files[path.relative_to(root).as_posix()] = path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError as error:
                raise AdapterError(f"{path} is not UTF-8 text") from error
        files.pop(CARD, None)
        return cls(files, str(root))

    def edited(self, changes: Mapping[str, str | None]) -> "Adapter":
        """A copy with these files replaced; None deletes one."""
        return Adapter({path: text for path, text in {**self.files, **changes}.items() if text is not None})

    def changes_from(self, parent: "Adapter") -> dict[str, str | None]:
        paths = sorted(self.files.keys() | parent.files.keys())
        return {path: self.files.get(path) for path in paths if self.files.get(path) != parent.files.get(path)}

    @property
    def name(self) -> str:
        return self.manifest.name

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(dict(self.files))).hexdigest()

    @property
    def instructions(self) -> str:
        return self.files.get(INSTRUCTIONS, "")

    @cached_property
    def skills(self) -> tuple[Skill, ...]:
        return tuple(self._skill(name) for name in self._folders("skills"))

    @cached_property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(self._tool(name) for name in self._folders("tools"))

    @cached_property
    def memory(self) -> Mapping[str, str]:
        """The notes under memory/, by their path below it."""
        return {path.removeprefix("memory/"): text for path, text in self.files.items() if path.startswith("memory/")}

    def section(self, name: str, kind: type[T]) -> T:
        """One table of coordination.toml as the application's own type. What is absent takes the type's defaults."""
        return convert(self._coordination.get(name, {}), kind, f"{self._prefix}{COORDINATION}, [{name}]")

    def toml(self, path: str) -> dict[str, Any]:
        return parse_toml(self.files.get(path, ""), self._prefix + path)

    @cached_property
    def _coordination(self) -> dict[str, Any]:
        return self.toml(COORDINATION)

    def _folders(self, top: str) -> list[str]:
        split = (path.split("/") for path in self.files)
        return sorted({parts[1] for parts in split if parts[0] == top and len(parts) > 2})

    def _required(self, path: str) -> str:
        if path not in self.files:
            raise AdapterError(f"{self._prefix}{path} is missing")
        return self.files[path]

    def _skill(self, name: str) -> Skill:
        path, steps = f"skills/{name}/SKILL.md", f"skills/{name}/steps.toml"
        fields, prose = front_matter.split(self._required(path), self._prefix + path)
        if fields.get("name") != name or not fields.get("description"):
            raise AdapterError(f"{self._prefix}{path} needs `name: {name}` and a `description:` in its front matter")
        return Skill(name, fields["description"], prose, self.files.get(steps, ""), self._prefix + steps)

    def _tool(self, name: str) -> Tool:
        path = f"tools/{name}/tool.toml"
        tool = convert(parse_toml(self._required(path), self._prefix + path), Tool, self._prefix + path)
        return msgspec.structs.replace(tool, name=name, program=self._required(f"tools/{name}/run.py"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Adapter) and self.files == other.files

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[type["Adapter"], tuple[dict[str, str]]]:
        return Adapter, (dict(self.files),)


def parse_toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AdapterError(f"{where} is not valid TOML: {error}") from error


def convert(value: object, kind: type[T], where: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise AdapterError(f"{where}: {error}") from error


def _walk(folder: Path, skipped: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__" or path == skipped:
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            # A link in somebody's adapter could put any file of the user's into a prompt.
            raise AdapterError(f"{path} is a link or a special file; an adapter holds only plain files")
        yield from _walk(path, skipped) if path.is_dir() else (path,)
