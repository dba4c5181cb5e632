"""What a policy is asked, and what it did."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

HARNESS = ("track", "commit", "recall", "note")


class Question(msgspec.Struct, frozen=True):
    prompt: str
    menu: tuple[str, ...]
    barred: tuple[str, ...] = ()  # kept on the menu, so that one pass of the model serves every try in a situation

    @property
    def offers(self) -> list[str]:
        return [action for action in self.menu if action not in self.barred]


class Turn(msgspec.Struct, frozen=True, omit_defaults=True):
    question: Question
    action: str
    valid: bool = True
    text: str = ""  # what `note` wrote, or `recall` found

    @property
    def verb(self) -> str:
        return self.action.partition(" ")[0]


class Chooser(Protocol):
    async def choose(self, question: Question) -> str | None:
        """The next action, or None to give up."""


def harness_calls(turns: Sequence[Turn]) -> int:
    return sum(turn.verb in HARNESS for turn in turns)


def completion(action: str) -> str:
    """An action as the model writes it after a prompt."""
    return f" {action}\n"
