"""Writes one training's decisions into the adapter's history, and tells whoever is watching."""

from collections.abc import Sequence
from statistics import fmean
from typing import Protocol

from adapters.adapter import Adapter
from adapters.budget import Cost
from adapters.history import History, Note, Status
from adapters.ledger import Ledger


class Watcher(Protocol):
    def noted(self, history: History, note: Note) -> None: ...
    def said(self, text: str) -> None: ...
    def spent(self, cost: Cost, seconds: float) -> None: ...


class Logbook:
    def __init__(self, history: History, ledger: Ledger, training: int, watcher: Watcher | None) -> None:
        self.history, self._ledger, self._training, self._watcher = history, ledger, training, watcher
        self._seen = {(note.version, note.status, note.evidence) for note in self.notes}

    @property
    def notes(self) -> list[Note]:
        return [note for note in self.history.notes if note.training == self._training]

    def note(self, adapter: Adapter, status: Status, evidence: str, scores: Sequence[float] = ()) -> None:
        number = self.history.add(adapter, None, evidence)
        if (number, status, evidence) in self._seen:  # a resumed training passes its old decisions again
            return
        self._seen.add((number, status, evidence))
        score = fmean(scores) if scores else None
        note = Note(
            number, status, evidence, self._training, score, len(scores), self._ledger.spent, self._ledger.seconds
        )
        self.history.note(note)
        if self._watcher:
            self._watcher.noted(self.history, note)

    def say(self, text: str) -> None:
        if self._watcher:
            self._watcher.said(text)

    def tick(self) -> None:
        if self._watcher:
            self._watcher.spent(self._ledger.spent, self._ledger.seconds)
