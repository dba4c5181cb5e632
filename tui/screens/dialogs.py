"""Asking for a line of text or for a yes, and listing the keys."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from tui.palette import MUTED, TACTIC, legend

LONGEST_ANSWER = 10_000


class Ask(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss('')", "Cancel")]

    def __init__(self, question: str, about: str, example: str) -> None:
        super().__init__()
        self.question, self.about, self.example = question, about, example

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = self.question, "Enter sends · Esc cancels"
            if self.about:
                yield Static(Text(self.about, MUTED))
            yield Input(placeholder=self.example, max_length=LONGEST_ANSWER)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.dismiss(submitted.value.strip())


class Confirm(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,enter", "dismiss(True)", "Yes"),
        Binding("n,escape", "dismiss(False)", "No"),
    ]

    def __init__(self, question: str) -> None:
        super().__init__()
        self.question = question

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_subtitle = "y yes · n no"
            yield Static(Text(self.question))


class Keys(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, keys: dict[str, str]) -> None:
        super().__init__()
        self.keys = keys

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = "Symbols and keys", "Esc closes"
            lines = (Text.assemble((f"{key:>6}  ", f"bold {TACTIC}"), meaning) for key, meaning in self.keys.items())
            yield Static(Text("\n").join([legend(), Text(), *lines]))
