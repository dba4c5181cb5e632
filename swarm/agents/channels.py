"""Who is told what. An agent's news waits in its mailbox until its next tool call."""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterable

import anyio

from swarm.tools.toolbox import Refusal

MESSAGE_CHARACTERS = 5_000
RATE_WINDOW = 600
NEWS_ITEMS = 40
NOTES_KEPT = 8


class Mailbox:
    def __init__(self) -> None:
        self.following: set[int] = set()
        self.said_at: deque[float] = deque()
        self._news: deque[tuple[str, int | None]] = deque(maxlen=NEWS_ITEMS)
        self._missed = 0
        self._urgent = anyio.Event()

    def put(self, text: str, *, settled: int | None = None, urgent: bool = False) -> None:
        self._missed += len(self._news) == NEWS_ITEMS
        self._news.append((text, settled))
        if urgent:
            self._urgent.set()

    def take(self, known: Collection[int] = ()) -> str:
        """`known` are nodes whose fate the agent has just been told."""
        missed = [f"({self._missed} older items are left out: see `goals`)"] if self._missed else []
        items = [*missed, *(text for text, settled in self._news if settled not in known)]
        self._news.clear()
        self._missed = 0
        if self._urgent.is_set():
            self._urgent = anyio.Event()
        return "\n".join(["News:", *(f"- {item}" for item in items)]) if items else ""

    async def until_urgent(self) -> None:
        await self._urgent.wait()


class Channels:
    def __init__(self, messages_a_window: int) -> None:
        self.mailboxes: dict[str, Mailbox] = {}
        # What was said of each node, or to the team (None), for whoever comes later.
        self.notes: defaultdict[int | None, deque[str]] = defaultdict(lambda: deque(maxlen=NOTES_KEPT))
        self._rate = messages_a_window

    def join(self, name: str) -> Mailbox:
        return self.mailboxes.setdefault(name, Mailbox())

    def followers(self, node: int) -> list[str]:
        return [name for name, mailbox in self.mailboxes.items() if node in mailbox.following]

    def tell(self, names: Iterable[str], text: str, *, but: str = "", urgent: bool = False) -> None:
        for name in names:
            if name != but:
                self.mailboxes[name].put(text, urgent=urgent)

    def post(self, by: str, text: str, node: int | None, *, urgent: bool = False) -> None:
        """Say something to the team, or to those who work on a node."""
        self.notes[node].append(f"{by}: {text}")
        if node is None:
            self.tell(self.mailboxes, f"{by} to the team: {text}", but=by, urgent=urgent)
        else:
            self.tell(self.followers(node), f"{by} on #{node}: {text}", but=by, urgent=urgent)

    def count_message(self, by: str) -> None:
        said_at, now = self.mailboxes[by].said_at, time.monotonic()
        while said_at and said_at[0] < now - RATE_WINDOW:
            said_at.popleft()
        if len(said_at) >= self._rate:
            raise Refusal(f"You have sent {self._rate} messages in ten minutes, which is the limit. Go on proving.")
        said_at.append(now)
