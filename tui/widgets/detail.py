"""Everything about the selected node or route."""

from collections.abc import Iterator

from rich.text import Text
from textual.content import Content
from textual.geometry import Region

from tui.graph import Node, Route
from tui.outline import Branch
from tui.palette import BAD, LEMMA, MUTED, OUTCOME_STYLES, STATUS_STYLES, TACTIC, highlighted, legend, symbol
from tui.widgets.lines import Lines
from tui.words import OUTCOME_SYMBOLS, count, duration, first_lines, one_line, script_line, short_path

ERRORS_SHOWN = 8
ERROR_LINES = 4
LISTED = 8
TITLES = {"hole": "Goal", "case": "Case", "lemma": "Lemma"}


class Detail(Lines, can_focus=True):
    def __init__(self) -> None:
        super().__init__("detail")
        self._text = Text()
        self._lines: list[Text] = []
        self._subject: object = None
        self._facts: object = ()

    def show(self, branch: Branch | None) -> None:
        node, route = (branch.node, branch.route) if branch else (None, None)
        facts = (
            node and (node, node.status, node.attempt_count, node.finished, len(node.used_by), *node.claims),
            route and (route, route.killed, route.children_done),
        )
        if facts == self._facts:
            return
        if (subject := branch and branch.key) != self._subject:
            self.scroll_home(animate=False, immediate=True)
        self._subject, self._facts = subject, facts
        self._retitle("Route" if route else f"{TITLES[node.added.kind]} · node {node.id}" if node else "Symbols")
        parts = describe_route(route) if route else describe_node(node) if node else [legend()]
        self._text = Text("\n").join(parts)
        self.on_resize()

    def on_resize(self) -> None:
        width = self.size.width - 1  # less the scroll bar
        self._lines = list(self._text.wrap(self.app.console, width)) if width > 0 else []
        self.redraw(len(self._lines))

    def line(self, index: int) -> Text:
        return self._lines[index]

    def _retitle(self, title: str) -> None:
        """Setting `border_title` would repaint the whole panel at each move of the cursor."""
        self._border_title = Content(title)
        self.refresh(Region(0, 0, self.outer_size.width, 1).translate(-self.content_offset))


def _heading(title: str) -> Text:
    return Text.assemble((f"\n{title}", f"bold {MUTED}"))


def _mention(node: Node) -> Text:
    return Text.assemble(symbol(node.status), " ", node.title)


def describe_node(node: Node) -> Iterator[Text]:
    added = node.added
    title = Text.assemble(symbol(node.status), " ", (f"{node.name}  " if node.name else "", "bold"))
    title.append(node.status, STATUS_STYLES[node.status])
    if settled := node.proved or node.refuted:
        title.append(f" by {one_line(settled.by)} in {duration(node.age(0))}", MUTED)
    yield title
    if added.kind == "hole":
        yield Text(f"{short_path(added.file)}:{added.line}", MUTED)
    elif added.kind == "lemma" and added.by:
        yield Text(f"proposed by {one_line(added.by)}", MUTED)
    for owner, doing in node.claims.items():
        yield Text(one_line(f"◐ {owner} {doing}"), STATUS_STYLES["claimed"])
    if node.proved and node.proved.origin:
        yield Text(f"from the library: {one_line(node.proved.origin)}", LEMMA)
    if added.goal:
        yield highlighted(added.goal)
    if node.refuted:
        yield from (_heading("Counterexample"), Text(first_lines(node.refuted.counterexample, 40), BAD))
    if node.proof:
        yield from (_heading("Proof" if node.has_whole_proof else "Proof begins"), highlighted(node.proof))
    if added.statement and added.statement != added.goal:
        yield from (_heading("Statement"), highlighted(added.statement))
    if users := list(dict.fromkeys(route.parent for route in node.used_by if not route.dead)):
        yield _heading("Needed by" if len(users) <= LISTED else f"Needed by {len(users)}, among them")
        yield from map(_mention, users[:LISTED])
    yield from _attempts(node)


def _attempts(node: Node) -> Iterator[Text]:
    if not node.attempts:
        return
    yield _heading(count(node.attempt_count, "attempt") + (", latest first" if node.attempt_count > 1 else ""))
    errors = 0
    for attempt in reversed(node.attempts):
        yield Text.assemble(
            (OUTCOME_SYMBOLS[attempt.outcome] + " ", OUTCOME_STYLES[attempt.outcome]),
            (script_line(attempt.tactic, 200), TACTIC),
            (f"  {attempt.outcome}, {one_line(attempt.by)}, {attempt.seconds * 1000:,.0f} ms", MUTED),
        )
        if attempt.error and (errors := errors + 1) <= ERRORS_SHOWN:
            yield Text("  " + first_lines(attempt.error, ERROR_LINES).replace("\n", "\n  "))


def describe_route(route: Route) -> Iterator[Text]:
    standing = "won" if route.won else f"{route.children_done} of {len(route.children)} proved"
    source = one_line(" ".join(filter(None, (route.added.by, route.added.step and f"({route.added.step})"))))
    yield Text.assemble(("dead", f"bold {BAD}") if route.dead else (standing, "bold"), (f"  from {source}", MUTED))
    if route.dead:
        yield Text(first_lines(route.killed or "", 20), BAD)
    yield from (_heading("Tactic"), highlighted(route.added.tactic))
    yield from (_heading("Proves"), highlighted(route.parent.added.goal or route.parent.added.statement))
    if route.children:
        yield _heading("From")
        yield from map(_mention, route.children[: 4 * LISTED])
