"""A training's progress, as lines for a person and as events for `swarm watch`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import rich.progress
from rich.console import Console
from rich.table import Column

from adapters.budget import Cost
from adapters.history import History, Note, diff
from adapters.paired import share_interval
from adapters.report import Settings, describe_cost
from lemma_store import events
from lemma_store.journal import Journal
from lemma_store.text import printable

QUIET_SECONDS = 10  # before a line that only says that work goes on
STEPS = 100
MOST_CHARACTERS = 100_000


@dataclass(frozen=True)
class Display:
    say: Callable[[str], None]
    status: Callable[[float, str], None] | None = None  # rewrites one line: the share of the budget used, and a text


@contextmanager
def open_display() -> Iterator[Display]:
    """On standard error. A terminal gets a bar beneath the lines."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)

    def say(line: str) -> None:
        console.print(printable(line), soft_wrap=True)

    if not console.is_interactive:
        yield Display(say)
        return
    text = rich.progress.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (rich.progress.SpinnerColumn(), rich.progress.BarColumn(16), rich.progress.TaskProgressColumn(), text)
    with rich.progress.Progress(*columns, console=console, transient=True, expand=True, refresh_per_second=4) as bar:
        row = bar.add_task("reading the tasks", total=1)
        yield Display(say, lambda share, text: bar.update(row, completed=min(share, 0.99), description=text))


class Progress:
    def __init__(self, journal: Journal, settings: Settings, model: str, display: Display) -> None:
        self._journal, self._model, self._display = journal, model, display
        self._best = ""
        self._method, self._budget = settings.method, settings.budget
        self._shown = time.monotonic()
        self._billed = Cost()

    def noted(self, history: History, note: Note) -> None:
        version = history.versions[note.version - 1]
        if note.status in ("start", "kept", "accepted"):
            self._best = "" if note.score is None else f"v{version.number} at {note.score:.0%}; "
        if note.status == "invalid":
            return self.said(f"invalid   {note.evidence}")
        if note.status != "start":
            self.said(f"{note.status:<9} v{version.number} {version.title[:90]}: {note.evidence}")
        elif note.score is None:
            return None
        name, parent = f"v{version.number}", None if note.status == "start" else f"v{version.parent or 1}"
        adapter = history.adapter(version.number)
        # A stream makes a version for each task, and each would repeat all that came before.
        files = dict(adapter.files) if sum(map(len, adapter.files.values())) <= MOST_CHARACTERS else {}
        if parent:
            changes = diff(history.adapter(version.parent or 1), adapter)
            self._journal.append(events.VersionProposed(name, parent, self._method, version.title, changes, files))
        accepted, reasons = note.status in ("start", "kept", "accepted"), [f"{note.status}: {note.evidence}"]
        low, high = (0.0, 0.0) if note.score is None else share_interval(note.score, note.tasks)
        judged = events.VersionJudged(
            name, parent, accepted, reasons, note.score, low, high, files={} if parent else files
        )
        return self._journal.append(judged)

    def said(self, text: str) -> None:
        self._shown = time.monotonic()
        self._display.say(text)

    def spent(self, cost: Cost, seconds: float) -> None:
        self._bill(cost)
        budget, described = self._budget, describe_cost(cost, seconds)
        used = [(seconds, budget.seconds), (cost.work, budget.work), (cost.rollouts, budget.rollouts)]
        used += [(cost.tokens, budget.tokens), (cost.dollars, budget.dollars)]
        share = max((amount / limit for amount, limit in used if limit), default=0.0)
        self._journal.append(events.TrainingProgress(min(STEPS, round(STEPS * share)), STEPS, described))
        if self._display.status:
            self._display.status(share, self._best + described)
        elif time.monotonic() - self._shown > QUIET_SECONDS:
            self.said(f"          {described}")

    def _bill(self, cost: Cost) -> None:
        before = self._billed if cost.rollouts >= self._billed.rollouts else Cost()  # a comparison starts many accounts
        if cost.tokens > before.tokens:
            written, dollars = cost.written - before.written, None if cost.unpriced else cost.dollars - before.dollars
            read = cost.tokens - before.tokens - written
            self._journal.append(events.Spent("training", self._model, read, 0, written, dollars))
        self._billed = cost
