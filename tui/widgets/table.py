"""A table that is given all its rows each time and touches only the cells that changed."""

from rich.text import Text
from textual.widgets import DataTable


class Table(DataTable[Text]):
    def __init__(self, title: str, *headings: str) -> None:
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable")
        self.border_title = title
        self._headings = headings
        self._shown: dict[str, tuple[Text, ...]] = {}

    @property
    def selected(self) -> str | None:
        return list(self._shown)[self.cursor_row] if 0 <= self.cursor_row < len(self._shown) else None

    def on_mount(self) -> None:
        for heading in self._headings:
            self.add_column(heading, key=heading)

    def show(self, rows: dict[str, tuple[Text, ...]]) -> None:
        if not self._shown.keys() <= rows.keys():
            self.clear()
            self._shown = {}
        for key, cells in rows.items():
            if key not in self._shown:
                self.add_row(*cells, key=key)
            else:
                for heading, before, cell in zip(self._headings, self._shown[key], cells, strict=True):
                    if cell != before:
                        self.update_cell(key, heading, cell, update_width=cell.cell_len > before.cell_len)
            self._shown[key] = cells
