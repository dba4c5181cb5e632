"""Helper definitions, which a file does not have until a proof that needs them is put in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lean_project.messages import Command, Goal

_WORD = re.compile(r"[\w'!?]+")


@dataclass(frozen=True, eq=False)
class HelperDefinition:
    name: str
    source: str  # as it was given, from its keyword on
    text: str  # as it goes in the file
    command: Command  # that it goes before
    home: Goal  # a hole of that command


class HelperDefinitions:
    def __init__(self) -> None:
        self.by_name: dict[str, HelperDefinition] = {}  # each after those that it uses

    def needed(self, texts: Iterable[str], at: Command) -> list[HelperDefinition]:
        """Those that the texts may mean, and all beneath them. A local of the same name makes one too many, no more."""
        if not self.by_name:
            return []
        words = {word for text in texts for word in _WORD.findall(text)}
        found = []
        for definition in reversed(self.by_name.values()):
            if definition.command.start <= at.start and words.issuperset(_WORD.findall(definition.name)[-1:]):
                found.append(definition)
                words.update(_WORD.findall(definition.source))
        return found[::-1]


def texts_in(value: object) -> Iterator[str]:
    """The strings of a request's parameters."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)
