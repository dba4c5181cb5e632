"""Whether the folder that training writes to begins a training, resumes one, or must be left alone."""

from itertools import count
from pathlib import Path

import msgspec

from adapters.adapter import MANIFEST, Adapter
from adapters.errors import AdapterError
from adapters.history import FOLDER
from adapters.ledger import Ledger
from adapters.report import Report, Settings


def check_output(out: Path, start: Adapter) -> None:
    if out.exists() and not out.is_dir():
        raise AdapterError(f"{out} is a file, and the adapter needs a folder")
    if out.exists() and any(out.iterdir()) and not (out / FOLDER).is_dir() and not _holds(out, start):
        raise AdapterError(f"{out} is not empty and is not the adapter being trained: choose another folder")


def open_ledger(out: Path | None, start: Adapter, settings: Settings) -> tuple[int, Ledger]:
    """The training's number within the folder, and its ledger."""
    if out is None:
        return 1, Ledger(None, settings.budget)
    number = next(number for number in count(1) if not _path(out, number + 1).exists())
    ledger = Ledger(_path(out, number), settings.budget)
    if stored := ledger.entries.get("settings"):
        changed = ", ".join(msgspec.json.decode(stored.text, type=Settings).differences(settings))
        finished = "report" in ledger.entries
        if not changed and not (finished and _holds(out, start) and _accepted_last(ledger, start)):
            return number, ledger
        if not finished:
            raise AdapterError(
                f"{out} holds an unfinished training with other settings ({changed}): "
                f"repeat its command to resume it, choose another folder, or delete {_path(out, number)} to begin again"
            )
        if not _holds(out, start):
            raise AdapterError(
                f"{out} holds a finished training with other settings ({changed}): "
                "start from that adapter to train it further, or choose another folder"
            )
        number += 1
        ledger = Ledger(_path(out, number), settings.budget)
    ledger.remember("settings", text=msgspec.json.encode(settings).decode())
    return number, ledger


def _accepted_last(ledger: Ledger, start: Adapter) -> bool:
    """The folder is back at the start although its training moved on: that was a rollback."""
    return msgspec.json.decode(ledger.entries["report"].text, type=Report).digest != start.digest


def _path(out: Path, number: int) -> Path:
    return out / FOLDER / f"ledger-{number}.jsonl"


def _holds(out: Path, adapter: Adapter) -> bool:
    return (out / MANIFEST).is_file() and Adapter.load(out) == adapter
