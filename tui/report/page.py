"""A run as one HTML page that needs nothing else and runs no script."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from lemma_store.journal import Journal
from lemma_store.text import printable
from tui import words
from tui.feed import Feed
from tui.outline import Branch, View, outline
from tui.report.drawing import LINE_HEIGHT, draw
from tui.report.timeline import Timeline
from tui.state import BOARD

MESSAGES_SHOWN = 1000


def page(journal: Journal, everything: bool = False) -> str:
    timeline = Timeline()
    feed = Feed(journal, timeline.note)
    feed.catch_up()
    state = feed.state
    timeline.close(state.now)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _code, "duration": words.duration, "amount": words.amount, "counted": words.count}
    environment.filters |= {"dollars": words.dollars, "lines": words.first_lines, "tail": words.short_path}
    roots = outline(state.graph, View(everything=everything, unfold_holes=True))
    html = environment.get_template("page.html").render(
        run=journal.run,
        phase=feed.phase,
        state=state,
        subject=words.subject(state.started.paths) if state.started else "",
        began=datetime.fromtimestamp(state.started.time, UTC).strftime("%Y-%m-%d %H:%M UTC") if state.started else "",
        goals=list(_holes(roots)),
        lemmas=[lemma for lemma in state.graph.lemmas if lemma.done],
        messages=[message for message in state.messages if message.channel != BOARD][-MESSAGES_SHOWN:],
        timeline=timeline,
        draw=draw,
        symbols=words.SYMBOLS,
        line_height=LINE_HEIGHT,
    )
    return printable(html)


def _holes(branches: list[Branch]) -> Iterator[Branch]:
    for branch in branches:
        if branch.kind == "file":
            yield from branch.children
        elif branch.kind == "node":
            yield branch


def _code(text: str, language: str = "lean4") -> Markup:
    """Pygments escapes the text."""
    return Markup(pygments.highlight(text, get_lexer_by_name(language), HtmlFormatter(nowrap=True)).rstrip("\n"))
