"""Colours. Text uses the sixteen ANSI names, and these tables say what they mean on a dark and a light screen."""

from rich.syntax import Syntax
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from tui.words import SYMBOLS, first_lines

MUTED = "bright_black"
TACTIC = "blue"
LEMMA = "magenta"
GOOD, BAD, BUSY = "green", "red", "yellow"

STATUS_STYLES = {"open": "", "claimed": BUSY, "proved": GOOD, "refuted": BAD, "conditional": "cyan", "dropped": MUTED}
OUTCOME_STYLES = {"closed": GOOD, "split": TACTIC, "failed": BAD, "timeout": BUSY, "lost": MUTED}

LONGEST_CODE = 200


def _theme(background: str, foreground: str, muted: str, colours: str) -> TerminalTheme:
    def rgb(code: str) -> tuple[int, int, int]:
        red, green, blue = bytes.fromhex(code)
        return red, green, blue

    rest = [*map(rgb, colours.split()), rgb(foreground)]
    return TerminalTheme(rgb(background), rgb(foreground), [rgb(background), *rest], [rgb(muted), *rest])


DARK = _theme("121212", "e0e0e0", "8b919b", "f47174 7ec87e e5c07b 6cb6ff d2a8ff 56c8d0")
LIGHT = _theme("e0e0e0", "1f1f1f", "5c6370", "b3202c 17692e 855a00 0b54b0 7433c4 0a6670")


def symbol(status: str) -> Text:
    return Text.assemble((SYMBOLS[status], f"bold {STATUS_STYLES[status]}"))


def legend() -> Text:
    meanings = {"claimed": "being worked on", "refuted": "false", "conditional": "resting on a sorry"}
    nodes = [Text.assemble(symbol(status), f" {meanings.get(status, status)}") for status in SYMBOLS]
    routes = Text.assemble(("◇", TACTIC), " a route   ", ("◆", GOOD), " the winner   ", ("†", BAD), " dead   ▸ folded")
    return Text("\n").join([Text("   ").join(nodes[:4]), Text("   ").join(nodes[4:]), routes])


def highlighted(code: str, language: str = "lean4", lines: int = LONGEST_CODE) -> Text:
    coloured = Syntax("", language, theme="ansi_dark").highlight(first_lines(code, lines))
    plain = Text(coloured.plain.rstrip("\n"))
    for start, end, style in coloured.spans:
        if not getattr(style, "underline", False):  # The lexer underlines what it does not know.
            plain.stylize(style, start, end)
    return plain
