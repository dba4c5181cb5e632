"""adapter.toml: what an adapter is called, what training may change in it, and within what limits."""

from fnmatch import fnmatchcase
from typing import Annotated

import msgspec

FORMAT = 1
Size = Annotated[int, msgspec.Meta(ge=0)]


class Learnable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Files that training may add, change or delete. A `*` stands for one part of a path."""

    paths: str
    max_bytes: Size
    max_files: Size = 1
    # For a TOML file: the only keys that may change, such as "search.depth", each with its least and greatest value.
    ranges: dict[str, tuple[int | float, int | float]] = {}
    fixed: tuple[str, ...] = ()  # or, for a TOML file, patterns of the keys that may not change

    def fixes(self, key: str) -> bool:
        return any(fnmatchcase(key, pattern) for pattern in self.fixed) or bool(self.ranges and key not in self.ranges)

    def covers(self, path: str) -> bool:
        parts, patterns = path.split("/"), self.paths.split("/")
        return len(parts) == len(patterns) and all(map(fnmatchcase, parts, patterns))


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    name: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z")]
    description: str = ""
    learnable: tuple[Learnable, ...] = ()

    def rule_for(self, path: str) -> Learnable | None:
        return next((rule for rule in self.learnable if rule.covers(path)), None)
