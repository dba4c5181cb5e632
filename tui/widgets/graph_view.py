"""The lemma graph as an outline with a cursor."""

import asyncio
import math
import time
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message

from tui.graph import Graph, Node
from tui.outline import Branch, Key, Outliner, View, path_to
from tui.palette import MUTED, TACTIC
from tui.widgets.lines import Lines
from tui.widgets.rows import Row, describe, flatten

FAR = 10**9
CHEAP_LAYOUT_SECONDS = 0.005
LAYOUT_SHARE = 0.04  # A dearer outline is laid out less often, and in slices. Its symbols and owners stay current.
STEPS_A_SLICE = 200  # About a millisecond's work.
REST_SECONDS = 0.005  # After each slice.


class _Layout:
    def __init__(self, graph: Graph, view: View) -> None:
        self.rows: list[Row] = []
        self.places: dict[Key, int] = {}
        self.revision = graph.revision
        self.seconds = 0.0
        self._steps = self._work(Outliner(graph, view))

    def advance(self, steps: int | None = None) -> bool:
        """Take this many more steps, or all. Says whether that was enough."""
        began = time.thread_time()
        taken = len(list(islice(self._steps, steps)))
        self.seconds += time.thread_time() - began
        return taken != steps

    def _work(self, outliner: Outliner) -> Iterator[None]:
        yield from outliner.steps()
        for row in flatten(outliner.roots):
            self.places[row.branch.key] = len(self.rows)
            self.rows.append(row)
            yield


class GraphView(Lines, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"graph--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home", f"move(-{FAR})", "First line", show=False),
        Binding("end", f"move({FAR})", "Last line", show=False),
        Binding("right", "unfold", "Unfold", show=False),
        Binding("left", "fold", "Fold, or go to the parent", show=False),
        Binding("enter", "flip", "Fold", tooltip="Fold or unfold; so do ← and →, and a second click", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(self, file: str | None) -> None:
        super().__init__("graph")
        self.view = View(file)
        self.graph = Graph()
        self.rows: list[Row] = []
        self.cursor = 0
        self._now = 0.0
        self._layout = _Layout(self.graph, self.view)
        self._next_layout = 0.0
        self._following = True  # Until the reader takes the cursor.

    @property
    def selected(self) -> Branch | None:
        return self.rows[self.cursor].branch if self.rows else None

    def show(self, graph: Graph, now: float) -> None:
        self._now = now
        is_due = graph.revision != self._layout.revision and time.monotonic() > self._next_layout
        if graph is not self.graph or (is_due and self._layout.seconds <= CHEAP_LAYOUT_SECONDS):
            self.graph = graph
            self.rebuild()
            self._follow_the_work()
            return
        if is_due:
            self._next_layout = math.inf
            self.run_worker(self._rebuild_in_slices(self._layout))
        self.redraw(len(self.rows) or 1)

    def rebuild(self) -> None:
        layout = _Layout(self.graph, self.view)
        layout.advance()
        self._adopt(layout)

    async def _rebuild_in_slices(self, stale: _Layout) -> None:
        layout = _Layout(self.graph, self.view)
        while self._layout is stale:  # or the reader has folded something since
            if layout.advance(STEPS_A_SLICE):
                self._adopt(layout)
                self._follow_the_work()
            await asyncio.sleep(REST_SECONDS)

    def _adopt(self, layout: _Layout) -> None:
        """Keeps the cursor on the same thing at the same height."""
        ancestry, places = self._ancestry(), layout.places
        self._layout, self.rows = layout, layout.rows
        self._next_layout = time.monotonic() + (layout.seconds - CHEAP_LAYOUT_SECONDS) / LAYOUT_SHARE
        before, self.cursor = self.cursor, next((places[b.key] for b in ancestry if b.key in places), 0)
        self.redraw(len(self.rows) or 1)
        if self.cursor != before and self.scroll_offset.y:
            self.scroll_to(y=self.scroll_offset.y + self.cursor - before, animate=False)
        elif self.cursor != before and before < self.size.height:
            self._scroll_to_cursor()

    def reveal(self, node: Node) -> None:
        self.view.unfolded = {key: True for key, unfolded in self.view.unfolded.items() if unfolded}
        self.view.pinned = set(path_to(node))
        self.rebuild()
        places = (place for place, row in enumerate(self.rows) if row.branch.key[:2] == ("node", node.id))
        self._go_to(next(places, self.cursor))

    def line(self, index: int) -> Text:
        if index >= len(self.rows):
            return Text(" No goals yet.", MUTED)
        line = Text.assemble(("▌" if index == self.cursor else " ", TACTIC))
        line.append_text(describe(self.rows[index], self._now, self.width - 1))
        if index == self.cursor:
            line.style = Style(bgcolor=self.get_component_rich_style("graph--cursor").bgcolor)
        return line

    def action_move(self, lines: int) -> None:
        self._go_to(self.cursor + lines)

    def action_page(self, pages: int) -> None:
        self._go_to(self.cursor + pages * max(self.size.height - 1, 1))

    def action_unfold(self) -> None:
        if self.selected and self.selected.children:
            self.action_move(1)
        else:
            self.action_flip()

    def action_fold(self) -> None:
        if self.selected and self.selected.children:
            self.action_flip()
        elif self.rows and (parent := self.rows[self.cursor].parent):
            self._go_to(self.rows.index(parent))

    def action_flip(self) -> None:
        if (branch := self.selected) and branch.foldable:
            self._following = False
            self.view.unfolded[branch.key] = not branch.children
            self.rebuild()

    def on_click(self, click: events.Click) -> None:
        offset = click.get_content_offset(self)
        if offset is None or (place := offset.y + self.scroll_offset.y) >= len(self.rows):
            return
        if place == self.cursor:
            self.action_flip()
        else:
            self._go_to(place)

    def _follow_the_work(self) -> None:
        """Keep the cursor on the first goal that is being worked on, and that goal's outline in sight."""
        if not self._following:
            return
        holes = {
            place: node
            for place, row in enumerate(self.rows)
            if (node := row.branch.node) and row.branch.key == ("node", node.id, None) and node.added.kind == "hole"
        }
        first = next(iter(holes), 0) if self.selected and not self.selected.node else self.cursor
        place = next((place for place, hole in holes.items() if hole.ended is None), first)
        if place != self.cursor:
            self.cursor = place
            self.redraw(len(self.rows))
            self.scroll_to(y=max(place - self.size.height // 4, 0), animate=False)

    def _go_to(self, place: int) -> None:
        self._following = False
        before, self.cursor = self.cursor, max(0, min(place, len(self.rows) - 1))
        self.view.pinned = {thing for branch in self._ancestry() if (thing := branch.route or branch.node)}
        self.refresh_line(before)
        self.refresh_line(self.cursor)
        self._scroll_to_cursor()
        self.post_message(self.Moved())

    def _scroll_to_cursor(self) -> None:
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, force=True, immediate=True)

    def _ancestry(self) -> list[Branch]:
        """The selected branch, then those above it."""
        return [row.branch for row in self.rows[self.cursor].lineage()] if self.rows else []
