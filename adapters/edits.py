"""An edit is a few operations on files. Unlike a whole new adapter, it can be applied to any parent."""

import hashlib
from collections.abc import Iterable
from typing import Any, Literal

import msgspec
import tomlkit

from adapters import front_matter
from adapters.adapter import COORDINATION, INSTRUCTIONS, Adapter, parse_toml
from adapters.errors import AdapterError

Area = Literal["instructions", "skills", "tools", "memory", "coordination"]
AREAS: tuple[Area, ...] = ("instructions", "skills", "tools", "memory", "coordination")


def area_of(path: str) -> Area | None:
    files: dict[str, Area] = {INSTRUCTIONS: "instructions", COORDINATION: "coordination"}
    return files.get(path) or next((area for area in AREAS if path.startswith(f"{area}/")), None)


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """`at` is the text that `replace` and `insert_after` look for, or the dotted TOML key that `set` assigns."""

    op: Literal["write", "append", "insert_after", "replace", "delete", "set"]
    path: str
    text: str = ""
    at: str = ""

    def applied_to(self, old: str | None) -> str | None:
        match self.op:
            case "write":
                return self.text
            case "append":
                return f"{old.rstrip()}\n{self.text}" if old else self.text
            case "delete":
                return None
            case "set":
                return self._set(old or "")
        if not self.at or old is None or self.at not in old:
            raise AdapterError(f"{self.path} does not contain {self.at[:80]!r}")
        return old.replace(self.at, self.text if self.op == "replace" else f"{self.at}\n{self.text}", 1)

    def _set(self, old: str) -> str:
        parse_toml(old, self.path)
        document = tomlkit.parse(old)
        table: Any = document
        *parents, key = self.at.split(".")
        for name in parents:
            if isinstance(table, list):  # an array of tables, whose entries go by their `name`
                table = next((entry for entry in table if isinstance(entry, dict) and entry.get("name") == name), None)
            elif isinstance(table, dict):
                table = table.setdefault(name, tomlkit.table())
        if not isinstance(table, dict):
            raise AdapterError(f"{self.path}: `{'.'.join(parents)}` is not a table")
        parse_toml(f"value = {self.text}", f"the value for {self.at}")
        table[key] = tomlkit.parse(f"value = {self.text}")["value"]  # as written: a table stays on its line
        return tomlkit.dumps(document)


class Edit(msgspec.Struct, frozen=True):
    title: str
    changes: tuple[Change, ...]
    why: str = ""  # the kind of failure that it answers, in a few words

    @property
    def area(self) -> Area | None:
        return area_of(self.changes[0].path) if self.changes else None

    @property
    def paths(self) -> set[str]:
        return {change.path for change in self.changes}

    @property
    def key(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.changes)).hexdigest()[:16]


def apply(adapter: Adapter, edits: Iterable[Edit]) -> Adapter:
    changed: dict[str, str | None] = {}
    for change in (change for edit in edits for change in edit.changes):
        changed[change.path] = change.applied_to(changed.get(change.path, adapter.files.get(change.path)))
    return adapter.edited(changed)


def write(title: str, path: str, text: str) -> Edit:
    return Edit(title, (Change("write", path, text),))


def skill(name: str, description: str, prose: str, steps: str = "") -> tuple[Change, ...]:
    """The changes that create or replace a skill."""
    page = Change("write", f"skills/{name}/SKILL.md", front_matter.join(name, description, prose))
    return (page, Change("write", f"skills/{name}/steps.toml", steps)) if steps else (page,)
