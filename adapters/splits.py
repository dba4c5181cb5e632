"""Divides tasks by family, so that a gain on validation or test is a gain on problems unlike those trained on."""

import hashlib
import random
from collections.abc import Sequence

import msgspec
from networkx.utils import UnionFind

from adapters.errors import AdapterError
from adapters.tasks import Task

HELD_OUT_SHARE = 0.25


class Splits(msgspec.Struct, frozen=True):
    train: tuple[Task, ...]
    validation: tuple[Task, ...]
    test: tuple[Task, ...] = ()
    keep: tuple[Task, ...] = ()  # earlier families, which must not regress
    notes: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()


def split(
    tasks: Sequence[Task],
    seed: int,
    validation: Sequence[Task] = (),
    test: Sequence[Task] = (),
    keep: Sequence[Task] = (),
) -> Splits:
    """With no validation tasks, a quarter is split off, and another for the test unless that is given."""
    notes: list[str] = []
    if validation:
        validation = _without(validation, test, "validation", notes)
    tasks = _without(tasks, [*validation, *test], "training", notes)
    if not validation:
        parts = 2 if test else 3
        groups = related(tasks, by_family=True)
        if len(groups) < parts or max(map(len, groups)) > 0.8 * len(tasks):
            groups = related(tasks, by_family=False)
            notes.append("too few families to split by: held-out tasks come from families that were trained on")
        if len(groups) < parts:
            raise AdapterError(f"training needs at least {parts} different tasks, and there are {len(groups)}")
        tasks, validation, *rest = divide(tasks, groups, [HELD_OUT_SHARE] * (parts - 1), seed)
        test = test or rest[0]
    return Splits(tuple(tasks), tuple(validation), tuple(test), tuple(keep), tuple(notes))


def related(tasks: Sequence[Task], by_family: bool) -> list[list[Task]]:
    """Groups that must stay on one side: duplicates, and with them whole families if asked."""
    sets: UnionFind[object] = UnionFind()
    for task in tasks:
        sets.union(task.fingerprint, ("family", task.family) if by_family else task.fingerprint)
    groups: dict[object, list[Task]] = {}
    for task in tasks:
        groups.setdefault(sets[task.fingerprint], []).append(task)
    return list(groups.values())


def divide(tasks: Sequence[Task], groups: list[list[Task]], shares: Sequence[float], seed: int) -> list[list[Task]]:
    """The remainder, then a part for each share. None is empty, and each keeps the tasks' order."""
    left = random.Random(seed).sample(groups, len(groups))
    parts: list[set[str]] = []
    for number, share in enumerate(shares):
        wanted = share * len(tasks)
        first = next((group for group in left if len(group) <= 1.5 * wanted), min(left, key=len))
        left.remove(first)
        part = {task.id for task in first}
        for group in list(left):
            if len(left) > len(shares) - number and len(part) + len(group) / 2 <= wanted:
                left.remove(group)
                part |= {task.id for task in group}
        parts.append(part)
    parts.insert(0, {task.id for group in left for task in group})
    return [[task for task in tasks if task.id in part] for part in parts]


def _without(tasks: Sequence[Task], held_out: Sequence[Task], name: str, notes: list[str]) -> list[Task]:
    seen = {task.fingerprint for task in held_out}
    kept = [task for task in tasks if task.fingerprint not in seen]
    if not kept:
        raise AdapterError(f"every {name} task is also held out" if tasks else f"there are no {name} tasks")
    if len(kept) < len(tasks):
        notes.append(f"{len(tasks) - len(kept)} {name} tasks were left out as duplicates of held-out ones")
    return kept
