"""Turns the notes of a batch into lasting entries of the adapter's memory. Nothing else writes to it."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from adapters.adapter import Adapter
from adapters.edits import Change, Edit
from adapters.tasks import Rollout

CATEGORIES = ("success", "failure")  # of the episode that a note was written in
ENOUGH_RECALLS = 3  # to resist deletion
ALIKE = 0.8  # the share of words in common from which two notes are merged
_ENTRY = re.compile(r"(.+)\n\nNoted (\d+), recalled (\d+)\.\n")


class Tally(msgspec.Struct):
    size: int = 0
    added: int = 0
    updated: int = 0
    merged: int = 0
    deleted: int = 0


@dataclass
class _Entry:
    text: str
    noted: int = 1
    recalled: int = 0

    def likeness(self, text: str) -> float:
        ours, theirs = set(self.text.split()), set(text.split())
        return len(ours & theirs) / len(ours | theirs)


def size(adapter: Adapter) -> int:
    return sum(len(_entries(adapter, category)) for category in CATEGORIES)


def consolidate(adapter: Adapter, rollouts: Sequence[Rollout], capacity: int) -> tuple[Edit, Tally]:
    tally, changes = Tally(), list[Change]()
    recalls = [turn.text for rollout in rollouts for turn in rollout.trace.turns if turn.verb == "recall"]
    found = Counter(line for text in recalls for line in set(text.splitlines()))
    for category in CATEGORIES:
        entries = _entries(adapter, category)
        before = set(entries)
        for entry in entries.values():
            entry.recalled += found[entry.text]
        for rollout in rollouts:
            for turn in rollout.trace.turns if rollout.failed == (category == "failure") else ():
                if turn.verb == "note" and turn.text.strip():
                    _file(entries, category, " ".join(turn.text.split()), tally)
        ranked = sorted(entries, key=lambda name: _worth(entries[name]), reverse=True)
        for name in ranked[:capacity]:
            entry = entries[name]
            page = f"{entry.text}\n\nNoted {entry.noted}, recalled {entry.recalled}.\n"
            changes += [Change("write", f"memory/{name}", page)] * (page != adapter.memory.get(name))
        changes += [Change("delete", f"memory/{name}") for name in ranked[capacity:] if name in before]
        tally.size += len(ranked[:capacity])
        tally.deleted += len(ranked[capacity:])
    return Edit("consolidate Experience", tuple(changes)), tally


def _worth(entry: _Entry) -> tuple[bool, int]:
    return entry.recalled >= ENOUGH_RECALLS, entry.noted + entry.recalled


def _file(entries: dict[str, _Entry], category: str, text: str, tally: Tally) -> None:
    nearest = max(entries.values(), key=lambda entry: (entry.text == text, entry.likeness(text)), default=None)
    if nearest is None or nearest.likeness(text) < ALIKE:
        entries[f"{category}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.md"] = _Entry(text)
        tally.added += 1
        return
    nearest.noted += 1
    tally.updated += nearest.text == text
    tally.merged += nearest.text != text


def _entries(adapter: Adapter, category: str) -> dict[str, _Entry]:
    """Notes in any other form are a person's or a teacher's, and are left alone."""
    pages = {name: _ENTRY.fullmatch(text) for name, text in adapter.memory.items() if name.startswith(f"{category}-")}
    return {name: _Entry(page[1], int(page[2]), int(page[3])) for name, page in pages.items() if page}
