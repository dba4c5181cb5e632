"""Rewordings of finished proofs that answer Lean's warnings about them. Each is a guess, for the verdict to check."""

import re
from collections.abc import Iterator, Sequence

from lean_project.verdict import Message

UNUSED_WORDS = ("unused variable", "is not explicitly referenced")  # older and newer versions of Lean
_UNUSED_ARGUMENT = "This simp argument is unused"
_LARGE_EXPONENT = re.compile(r"exponent (\d{1,5}) exceeds the threshold")
_SIMP = re.compile(rb"\b(simp_all|simpa|simp)\b[^\[\]]*\[")

Rewording = tuple[str, str]  # the end of a line, and what to put for it


def is_about_unused_name(message: Message) -> bool:
    return any(words in message.text for words in UNUSED_WORDS)


def rewordings(solution: bytes, warnings: Sequence[Message]) -> Iterator[Rewording]:
    for warning in warnings:
        start = solution.rfind(b"\n", 0, warning.start) + 1
        before, after = solution[start : warning.start], solution[warning.start :].partition(b"\n")[0]
        if is_about_unused_name(warning):
            # The word before it keeps this from matching the same name where it is used.
            lead = before[before.rstrip().rfind(b" ") + 1 :].decode()
            yield lead + after.decode(), f"{lead}_{after.decode()}"
        elif _UNUSED_ARGUMENT in warning.text and (calls := list(_SIMP.finditer(before))):
            # Polishing kept it, so the proof needs it: `simp_all` does not count what closes a goal by a hypothesis.
            tactic = (before[calls[-1].start() :] + after).decode()
            yield tactic, f"set_option linter.unusedSimpArgs false in {tactic}"
        elif exponent := _LARGE_EXPONENT.search(warning.text):
            yield after.decode(), f"set_option exponentiation.threshold {exponent[1]} in {after.decode()}"


def reworded(text: str, changes: Sequence[Rewording]) -> str:
    for old, new in dict(changes).items():
        text = f"{text}\n".replace(f"{old}\n", f"{new}\n")[:-1]
    return text
