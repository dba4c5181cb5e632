"""Questions about documents as tasks. OfficeQA's layout is one case."""

import hashlib
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.documents.table import SUFFIXES, read_rows
from adapters.errors import AdapterError
from adapters.splits import Splits, split
from adapters.tasks import Task

_NAMES = {"id": "uid", **dict.fromkeys(("source_file", "sources", "source", "files", "documents"), "source_files")}
_FOLDERS = (".", "documents", "treasury_bulletins_parsed/transformed", "transformed")
OFFICEQA_SIZES = (50, 24, 172)


@dataclass(frozen=True)
class Questions:
    table: Path
    documents: Path | None = None  # by default, the table's folder

    async def tasks(self) -> list[Task]:
        tasks: dict[str, Task] = {}
        for number, (where, row) in enumerate(read_rows(self.table, _NAMES, ("question", "answer")), 1):
            names = [name.strip() for name in re.split(r"[\n;|]", row.get("source_files", "")) if name.strip()]
            uid = f"{self.table.name}:{row.get('uid') or number}"
            if uid in tasks:
                raise AdapterError(f"{where} repeats the uid {row.get('uid')}")
            tasks[uid] = Task(
                id=uid,
                family=row.get("family") or (names[0] if names else uid),
                input=row["question"],
                fingerprint=hashlib.sha256(" ".join(row["question"].lower().split()).encode()).hexdigest(),
                reference=row["answer"],
                sources=tuple(str(self._find(name, where)) for name in names),
            )
        return list(tasks.values())

    def _find(self, name: str, where: str) -> Path:
        root = (self.documents or self.table.parent).resolve()
        for folder in _FOLDERS if "\0" not in name else ():
            path = (root / folder / name).resolve()
            if not path.is_relative_to(root):  # a table from elsewhere must not send the user's files to a model
                raise AdapterError(f"{where}: {name} is outside {root}")
            if path.is_file() and path != self.table.resolve():
                return path
        raise AdapterError(f"{where}: the document {name} is not in {root}")


def listed_splits(tasks: Sequence[Task], folder: Path) -> Splits:
    """From files of uids: train, val or validation, and test, each a table or a folder that holds one."""
    by_uid = {task.id.partition(":")[2]: task for task in tasks}
    parts = []
    for names in (("train",), ("val", "validation"), ("test",)):
        found = [path for name in names for path in (*folder.glob(f"{name}.*"), *sorted(folder.glob(f"{name}/*")))]
        table = next((path for path in found if path.suffix.lower() in SUFFIXES), None)
        if table is None:
            raise AdapterError(f"{folder} has no table of uids for {names[-1]}")
        rows = read_rows(table, _NAMES, ("uid",))
        if unknown := [where for where, row in rows if row["uid"] not in by_uid]:
            raise AdapterError(f"{unknown[0]} is not the uid of a question")
        parts.append([by_uid[row["uid"]] for _, row in rows])
    return split(parts[0], 0, parts[1], parts[2])


def officeqa_splits(tasks: Sequence[Task], seed: int) -> Splits:
    """OfficeQA's proportions, drawn at random. Its published lists are needed to compare with published figures."""
    shuffled = random.Random(seed).sample(tasks, len(tasks))
    train, validation = (max(1, round(len(tasks) * size / sum(OFFICEQA_SIZES))) for size in OFFICEQA_SIZES[:2])
    return split(shuffled[:train], seed, shuffled[train : train + validation], shuffled[train + validation :])
