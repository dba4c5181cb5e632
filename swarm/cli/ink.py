"""Makes text safe for a terminal, and colours it where a person is reading."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TextIO

import typer

from lemma_store.text import printable


def say(message: str) -> None:
    """A line on standard error."""
    with suppress(OSError):  # a terminal or pipe that has closed must not cost a run its proofs
        print(printable(message), file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Ink:
    coloured: bool = False

    @classmethod
    def for_stream(cls, stream: TextIO) -> Self:
        return cls(stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")

    def __call__(self, text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
        if self.coloured and (colour or bold or dim):
            return typer.style(printable(text), fg=colour, bold=bold or None, dim=dim or None)
        return printable(text)

    def code(self, text: str, language: str = "lean4") -> str:
        if not self.coloured:
            return printable(text)
        from pygments import highlight, token
        from pygments.formatters.terminal import TerminalFormatter
        from pygments.lexers import get_lexer_by_name

        colours = {
            token.Token: "",
            token.Keyword: "blue",
            token.Keyword.Type: "cyan",
            token.Generic.Inserted: "green",
            token.Generic.Deleted: "red",
            token.Generic.Subheading: "cyan",
        }
        formatter = TerminalFormatter(colorscheme={kind: (colour, colour) for kind, colour in colours.items()})
        return highlight(printable(text), get_lexer_by_name(language, stripnl=False, ensurenl=False), formatter)
