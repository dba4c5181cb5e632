"""What agents say to each other, with the run's own notices and results."""

import textwrap

from rich.text import Text

from tui.palette import BAD, GOOD, LEMMA, MUTED
from tui.state import Message
from tui.widgets.lines import Lines
from tui.words import duration, one_line

MESSAGES_KEPT = 500
INDENT = " " * 8


class Channels(Lines):
    BORDER_TITLE = "Channels"

    def __init__(self) -> None:
        super().__init__("channels")
        self.channel: str | None = None
        self._messages: list[Message] = []
        self._lines: list[Text] = []
        self._laid_out = (0, 0)  # How many messages, at what width.

    def show(self, messages: list[Message]) -> None:
        seen, width = self._laid_out
        if messages is not self._messages or width != self.width:
            self._messages, self._lines, seen = messages, [], 0
        elif seen == len(messages):
            return
        following = seen == 0 or self.is_vertical_scroll_end
        for message in [m for m in messages[seen:] if self.channel in (None, m.channel)][-MESSAGES_KEPT:]:
            self._lines += self._wrap(message)
        del self._lines[: -4 * MESSAGES_KEPT]
        self._laid_out = (len(messages), self.width)
        self.redraw(len(self._lines))
        if following:
            self.scroll_end(animate=False, x_axis=False)

    def next_channel(self) -> None:
        choices = [None, *dict.fromkeys(message.channel for message in self._messages)]
        self.channel = choices[(choices.index(self.channel) + 1) % len(choices)] if self.channel in choices else None
        self.border_title = "Channels" if self.channel is None else Text(f"#{one_line(self.channel, 40)}")
        self._laid_out = (0, -1)
        self.show(self._messages)

    def on_resize(self) -> None:
        self.show(self._messages)

    def line(self, index: int) -> Text:
        return self._lines[index]

    def _wrap(self, message: Message) -> list[Text]:
        stamp, channel = f" {duration(message.at):>6} ", f"#{one_line(message.channel, 16)} "
        by = one_line(message.by, 18) + " " if message.by else ""
        head = stamp + channel + by
        width = max(self.width - 1, len(head) + 10)
        wrapped = textwrap.wrap(one_line(message.text, 2000), width, initial_indent=head, subsequent_indent=INDENT)
        first = Text.assemble(
            (stamp, MUTED), (channel, LEMMA), (by, "bold"), wrapped[0][len(head) :] if wrapped else ""
        )
        first.highlight_words("✓", GOOD)
        first.highlight_words("✗", BAD)
        return [first, *map(Text, wrapped[1:])]
