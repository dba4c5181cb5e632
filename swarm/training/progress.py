"""A training's progress, as lines for a person and as events for `swarm watch`."""

import time
from collections.abc import Callable

from adapters.budget import Budget, Cost
from adapters.history import History, Note, diff
from adapters.paired import share_interval
from adapters.report import describe_cost
from lemma_store import events
from lemma_store.journal import Journal

QUIET_SECONDS = 10  # before a line that only says that work goes on
STEPS = 100


class Progress:
    def __init__(self, journal: Journal, method: str, budget: Budget, show: Callable[[str], None]) -> None:
        self._journal, self._method, self._budget, self._show = journal, method, budget, show
        self._shown = time.monotonic()

    def noted(self, history: History, note: Note) -> None:
        version = history.versions[note.version - 1]
        if note.status == "invalid":
            return self.said(f"invalid   {note.evidence}")
        if note.status != "start":
            self.said(f"{note.status:<9} v{version.number} {version.title[:90]}: {note.evidence}")
        elif note.score is None:
            return None
        name, parent = f"v{version.number}", None if note.status == "start" else f"v{version.parent or 1}"
        if parent:
            changes = diff(history.adapter(version.parent or 1), history.adapter(version.number))
            self._journal.append(events.VersionProposed(name, parent, self._method, version.title, changes))
        score, accepted = note.score or 0.0, note.status in ("start", "kept", "accepted")
        reasons = [f"{note.status}: {note.evidence}"]
        judged = events.VersionJudged(name, parent, accepted, reasons, score, *share_interval(score, note.tasks))
        return self._journal.append(judged)

    def said(self, text: str) -> None:
        self._shown = time.monotonic()
        self._show(text)

    def spent(self, cost: Cost, seconds: float) -> None:
        budget, described = self._budget, describe_cost(cost, seconds)
        used = [(seconds, budget.seconds), (cost.work, budget.work), (cost.rollouts, budget.rollouts)]
        used += [(cost.tokens, budget.tokens), (cost.dollars, budget.dollars)]
        share = max((amount / limit for amount, limit in used if limit), default=0.0)
        self._journal.append(events.TrainingProgress(min(STEPS, round(STEPS * share)), STEPS, described))
        if time.monotonic() - self._shown > QUIET_SECONDS:
            self.said(f"          {described}")
