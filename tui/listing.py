"""One line about each run, without reading its attempts."""

from datetime import datetime

import msgspec
from rich.table import Column, Table
from rich.text import Text

from lemma_store import events
from lemma_store.journal import Journal
from tui.state import Spending
from tui.words import dollars, duration, one_line, subject

STYLES = {"live": "bold green", "stopped": "yellow", "failed": "red", "killed": "red", "unreadable": "red"}


class Summary(msgspec.Struct):
    run: str
    status: str
    command: str = ""
    paths: list[str] = []
    started: datetime | None = None
    seconds: float = 0.0
    goals: int = 0
    proved: int = 0
    usd: float | None = None  # None when a model's price is unknown.
    error: str | None = None


def summarise(journal: Journal) -> Summary:
    summary, spending, since = Summary(journal.run, "killed"), Spending(), 0.0
    statuses: dict[tuple[str, str, int, int | None], str] = {}
    life = (events.RunStarted, events.RunResumed, events.RunFinished)
    kinds = (*life, events.FileOpened, events.GoalFinished, events.Spent)
    previous = 0.0
    judged: set[str] = set()
    for event in journal.read_only(*kinds):
        match event:
            case events.RunStarted():
                summary.command, summary.paths, since = event.command, event.paths, event.time
                summary.started = datetime.fromtimestamp(event.time).astimezone()
            case events.RunResumed():
                summary.seconds += previous - since
                summary.status, since = "killed", event.time
            case events.RunFinished():
                summary.status = event.status
            case events.FileOpened() if event.path in judged:
                statuses = {goal: status for goal, status in statuses.items() if goal[0] != event.path}
            case events.GoalFinished():
                judged.add(event.file)
                statuses[event.file, event.name, event.line, event.node] = event.status
            case events.Spent():
                spending.add(event)
        previous = event.time
    if since and (last := journal.last()):
        summary.seconds = round(summary.seconds + last.time - since, 2)
    summary.goals, summary.proved = len(statuses), list(statuses.values()).count("proved")
    summary.usd = None if spending.unpriced else spending.usd
    if summary.status == "killed" and journal.is_live():
        summary.status = "live"
    return summary


def table(summaries: list[Summary]) -> Table:
    figures = (Column(heading, justify="right", no_wrap=True) for heading in ("PROVED", "TIME", "COST"))
    fixed = (Column(heading, no_wrap=True) for heading in ("RUN", "STATUS"))
    listing = Table(*fixed, *figures, Column("COMMAND", overflow="fold"), box=None, pad_edge=False)
    for summary in summaries:
        listing.add_row(
            Text(one_line(summary.run)),
            Text(summary.status, STYLES.get(summary.status, "")),
            f"{summary.proved}/{summary.goals}" if summary.goals else "",
            duration(summary.seconds) if summary.started else "",
            dollars(summary.usd) if summary.usd else "?" if summary.usd is None and summary.started else "",
            Text(one_line(summary.error or (f"{summary.command} {subject(summary.paths)}" if summary.started else ""))),
        )
    return listing
