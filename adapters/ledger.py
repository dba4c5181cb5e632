"""Everything that one training has paid for.

To resume, the evolver simply runs again from the start: each rollout and each answer of the teacher comes from here
until the point of the kill. So an evolver has no state to save, and must only be deterministic given its answers.
"""

import time
from pathlib import Path

import msgspec

from adapters.budget import Budget, Cost, Meter
from adapters.edits import Edit
from adapters.records import Records
from adapters.tasks import Rollout


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    seconds: float
    key: str = ""
    cost: Cost | None = None
    rollout: Rollout | None = None
    edits: tuple[Edit, ...] = ()
    text: str = ""


class Ledger:
    def __init__(self, path: Path | None, budget: Budget) -> None:
        self._records = Records[Entry](path, Entry)
        stored = self._records.read()
        self.entries = {entry.key: entry for entry in stored if entry.key}
        self.spent = sum((entry.cost for entry in stored if entry.cost), Cost())
        self._began = time.monotonic() - (stored[-1].seconds if stored else 0)
        self._budget = budget
        self.held_back = 0  # rollouts that the closing measurements will need

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def remember(self, key: str, rollout: Rollout | None = None, edits: tuple[Edit, ...] = (), text: str = "") -> None:
        self.entries[key] = Entry(self.seconds, key, rollout=rollout, edits=edits, text=text)
        self._records.append(self.entries[key])

    def meter(self) -> Meter:
        return Meter(self._charge, self.check_bills, lambda: (self._allowed(), self.spent))

    def admit(self, key: str) -> None:
        """Let a batch begin. One that began before a kill goes on, as it would have."""
        if key not in self.entries:
            self._allowed().check_counts(self.spent)
            self.remember(key)

    def check_bills(self) -> None:
        self._allowed().check_bills(self.spent, self.seconds)

    def close_search(self) -> None:
        """From here only tokens and money can stop the work: an overrun in time is better than no verdict."""
        self._budget = Budget(tokens=self._budget.tokens, dollars=self._budget.dollars)
        self.held_back = 0

    def _allowed(self) -> Budget:
        return self._budget.less(self.spent, self.seconds, self.held_back)

    def _charge(self, cost: Cost) -> None:
        self.spent += cost
        self._records.append(Entry(self.seconds, cost=cost))
