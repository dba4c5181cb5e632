"""Rewords a finished proof to answer Lean's warnings about it. The result is a guess, for the verdict to check."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from lean_project.messages import Diagnostic

UNUSED_WORDS = ("unused variable", "is not explicitly referenced")  # older and newer versions of Lean
_UNUSED_ARGUMENT = "This simp argument is unused"
_NO_LINT = "set_option linter.unusedSimpArgs false in "
_LARGE_EXPONENT = re.compile(r"exponent (\d{1,5}) exceeds the threshold")
_SIMP = re.compile(r"\b(simp_all|simpa|simp)\b[^\[\]]*\[")


def is_about_unused_name(message: Diagnostic) -> bool:
    return any(words in message.text for words in UNUSED_WORDS)


def can_be_answered(warning: Diagnostic) -> bool:
    return (
        is_about_unused_name(warning) or _UNUSED_ARGUMENT in warning.text or bool(_LARGE_EXPONENT.search(warning.text))
    )


def reworded(piece: str, solution: bytes, start: int, warnings: Sequence[Diagnostic]) -> str:
    """`piece` stands in the solution from `start` on, with other indentation. The warnings are in order of place."""
    lines, position = piece.split("\n"), start
    for number, line in enumerate(lines):
        text = line.lstrip(" ").encode()
        if (position := solution.find(text, position)) < 0:
            return piece
        first, last = (bisect_left(warnings, at, key=attrgetter("start")) for at in (position, position + len(text)))
        for warning in warnings[first:last]:
            rest = text[warning.start - position :].decode()
            lines[number] = _leading_up_to(warning, lines[number].removesuffix(rest)) + rest
        position += len(text)
    return "\n".join(lines)


def _leading_up_to(warning: Diagnostic, before: str) -> str:
    if is_about_unused_name(warning):
        return f"{before}_"
    if _UNUSED_ARGUMENT in warning.text and (calls := list(_SIMP.finditer(before))):
        # Polishing kept it, so the proof needs it: `simp_all` does not count what closes a goal by a hypothesis.
        at = calls[-1].start()
        return before[:at].removesuffix(_NO_LINT) + _NO_LINT + before[at:]
    if exponent := _LARGE_EXPONENT.search(warning.text):
        return f"{before}set_option exponentiation.threshold {exponent[1]} in "
    return before
