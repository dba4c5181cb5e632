"""Whether a candidate changed only what its parent's manifest allows."""

from collections.abc import Iterator, Mapping

from adapters.adapter import CARD, MANIFEST, MAX_BYTES, MAX_FILES, Adapter
from adapters.errors import AdapterError
from adapters.manifest import Learnable


def check_candidate(parent: Adapter, candidate: Adapter) -> None:
    for path, text in candidate.changes_from(parent).items():
        rule = parent.manifest.rule_for(path)
        if rule is None or path in (MANIFEST, CARD):
            raise AdapterError(f"{path} is not learnable")
        if text is not None:
            _check_file(candidate, rule, path, text)
        if rule.ranges or rule.fixed:
            _check_settings(rule, dict(_flatten(parent.toml(path))), dict(_flatten(candidate.toml(path))))
    if len(candidate.files) >= MAX_FILES or sum(len(text.encode()) for text in candidate.files.values()) > MAX_BYTES:
        raise AdapterError("the adapter would be too large to load")
    check_formats(candidate)


def check_formats(adapter: Adapter) -> None:
    _ = adapter.skills
    for tool in adapter.tools:
        try:
            compile(tool.program, f"tools/{tool.name}/run.py", "exec")
        except (SyntaxError, ValueError) as error:
            raise AdapterError(f"tools/{tool.name}/run.py is not Python: {error}") from error


def _check_file(candidate: Adapter, rule: Learnable, path: str, text: str) -> None:
    if "\0" in text or "\r" in text:  # neither would come back from disk as it was measured
        raise AdapterError(f"{path} holds a NUL or a carriage return")
    if (size := len(text.encode())) > rule.max_bytes:
        raise AdapterError(f"{path} has {size} bytes, over the limit of {rule.max_bytes}")
    if sum(map(rule.covers, candidate.files)) > rule.max_files:
        raise AdapterError(f"{rule.paths} would be over the limit of {rule.max_files} files")
    if path.endswith(".toml"):
        candidate.toml(path)


def _check_settings(rule: Learnable, old: Mapping[str, object], new: Mapping[str, object]) -> None:
    for key in sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
        if rule.fixes(key):
            raise AdapterError(f"the setting {key} is not learnable")
        if not rule.ranges:
            continue
        low, high = rule.ranges[key]
        value = new.get(key)
        if not isinstance(value, int | float) or not low <= value <= high:
            raise AdapterError(f"the setting {key} must be from {low} to {high}")


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
