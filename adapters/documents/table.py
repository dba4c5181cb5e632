"""Rows from a CSV, JSON Lines or JSON file, however a spreadsheet or a script happened to write it."""

import codecs
import csv
import io
import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from adapters.errors import AdapterError

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
MAX_BYTES = 64 * 2**20
SEPARATORS = ",;\t|"
TITLE_ROWS = 10

Row = tuple[str, dict[str, str]]  # where it is, and its cells by column


def read_rows(path: Path, names: Mapping[str, str], required: Collection[str]) -> list[Row]:
    """`names` maps other spellings of a column to ours."""
    text = _text(path)
    rows = _json_rows(path, text, names) if "json" in path.suffix.lower() else _csv_rows(path, text, names, required)
    for where, cells in rows:
        if missing := [column for column in required if not cells.get(column)]:
            raise AdapterError(f"{where} has no {missing[0]}")
    if not rows:
        raise AdapterError(f"{path} has no rows")
    return rows


def _text(path: Path) -> str:
    if not path.is_file():
        raise AdapterError(f"{path} is not a file")
    if path.stat().st_size > MAX_BYTES:
        raise AdapterError(f"{path} is over {MAX_BYTES >> 20} MiB")
    data = path.read_bytes()
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise AdapterError(f"{path} is not UTF-8 (byte {error.start}): save it again as UTF-8") from error


def _columns(headers: list[str], names: Mapping[str, str]) -> list[str]:
    plain = [re.sub(r"[\s_-]+", "_", header.strip().lower()) for header in headers]
    return [name if names.get(name) in plain else names.get(name, name) for name in plain]


def _csv_rows(path: Path, text: str, names: Mapping[str, str], required: Collection[str]) -> list[Row]:
    """The separator is whichever one makes a header appear, so nothing is guessed from the data."""
    lines = io.StringIO(text, newline="").readlines()
    for first in [number for number, line in enumerate(lines) if line.strip()][:TITLE_ROWS]:
        for separator in SEPARATORS:
            columns = _columns(next(csv.reader([lines[first][:10_000]], delimiter=separator)), names)
            if set(required) <= set(columns):
                if twice := [name for name in columns if name and columns.count(name) > 1]:
                    raise AdapterError(f"{path} has two columns called {twice[0]}")
                return _csv_body(path, lines, first + 1, separator, columns)
    raise AdapterError(f"{path} has no header row with the columns {' and '.join(required)}")


def _csv_body(path: Path, lines: list[str], first: int, separator: str, columns: list[str]) -> list[Row]:
    reader = csv.reader(lines[first:], delimiter=separator, strict=True)
    rows = []
    try:
        for cells in reader:
            where = f"{path}, line {first + reader.line_num}"
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise AdapterError(
                    f"{where} has more cells than the header: put quotes around a cell with {separator!r}"
                )
            if any(cell.strip() for cell in cells):
                tidy = (cell.replace("\r\n", "\n").strip() for cell in cells)
                rows.append((where, dict(zip(columns, tidy, strict=False))))
    except csv.Error as error:
        raise AdapterError(f"{path}, line {first + reader.line_num}: {error}") from error
    return rows


def _json_rows(path: Path, text: str, names: Mapping[str, str]) -> list[Row]:
    if text.lstrip().startswith("["):
        items = [(f"{path}, item {number}", item) for number, item in enumerate(_json(text, str(path)), 1)]
    else:
        lines = [(f"{path}, line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        items = [(where, _json(line, where)) for where, line in lines]
    rows = []
    for where, item in items:
        if not isinstance(item, dict):
            raise AdapterError(f"{where} is not a JSON object")
        columns = _columns(list(item), names)
        rows.append((where, {name: _cell(name, value) for name, value in zip(columns, item.values(), strict=True)}))
    return rows


def _json(text: str, where: str) -> list[object]:
    try:
        return json.loads(text, parse_float=str, parse_int=str)  # type: ignore[no-any-return]  # 1.50 stays as written
    except (ValueError, RecursionError) as error:
        raise AdapterError(f"{where} is not JSON: {error}") from error


def _cell(column: str, value: object) -> str:
    if isinstance(value, list):
        parts = [str(part) for part in value]
        return f"[{', '.join(parts)}]" if column == "answer" else "\n".join(parts)
    return "" if value is None else str(value).strip()
