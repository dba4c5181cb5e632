"""Finds a method by name and fills in its settings. Another package adds one in the entry point group below."""

import tomllib
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Annotated, Any

import msgspec

from adapters.adapter import convert
from adapters.errors import AdapterError
from adapters.training import Evolver

GROUP = "swarm.methods"
POLICY_METHODS = ("evoharness", "harnessadapt")  # these train weights too: see adapters/policy
Count = Annotated[int, msgspec.Meta(ge=1)]


class Method(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A base for evolvers: the fields are the settings."""


def _built_in() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("defaults.toml").read_text(encoding="utf-8"))


def method_names() -> list[str]:
    return list(dict.fromkeys([*_built_in(), *entry_points(group=GROUP).names]))


def load_method(name: str, options: Mapping[str, str]) -> Evolver:
    if name in POLICY_METHODS:
        raise AdapterError(f"{name} trains a policy, so it cannot be compared with methods that train only an adapter")
    if name not in method_names():
        raise AdapterError(f"no method `{name}`: choose from {', '.join([*method_names(), *POLICY_METHODS])}")
    defaults = _built_in().get(name, {})
    point = EntryPoint(name, defaults.pop("class"), GROUP) if defaults else entry_points(group=GROUP)[name]
    settings = defaults | {key: parse_value(text) for key, text in options.items()}
    evolver: Evolver = convert(settings, point.load(), f"the settings of {name}")
    return evolver


def parse_value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # a path or a phrase needs no quotes
        return text
