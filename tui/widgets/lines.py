"""A widget that draws only the lines in sight, and again only those that changed."""

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip


class Lines(ScrollView):
    virtual_size = Reactive(Size(0, 0), layout=True, repaint=False)  # A new length changes only the scroll bar.

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._drawn: dict[int, Text] = {}
        self._length = 0

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    def on_resize(self) -> None:
        self.redraw(self._length)

    def line(self, index: int) -> Text:
        raise NotImplementedError

    def redraw(self, length: int) -> None:
        # A new size lays out the screen, so it stays the same while the lines fit.
        if max(length, self.virtual_size.height) > self.size.height:
            self.virtual_size = Size(0, length)
        self._length = length
        for y, drawn in list(self._drawn.items()):
            if y < self.size.height and not _same(drawn, self._line_at(y)):
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        text = self._drawn[y] = self._line_at(y)
        style = self.rich_style + self.app.console.get_style(text.style or "none")
        segments = Segment.apply_style(text.render(self.app.console), style)
        return Strip(segments).adjust_cell_length(self.size.width, style).simplify()

    def _line_at(self, y: int) -> Text:
        index = y + self.scroll_offset.y
        return self.line(index) if index < self._length else Text()


def _same(one: Text, other: Text) -> bool:
    return one == other and one.style == other.style


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with `right` at its end, cutting `left` short where both do not fit."""
    line = Text.assemble(left)
    line.truncate(max(width - right.cell_len, 1), overflow="ellipsis", pad=True)
    return line.append_text(right)
