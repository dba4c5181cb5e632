"""Writes an adapter into a workspace for stock Codex, and takes it out again. The user's own text is never changed."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import tomlkit

from adapters import front_matter
from adapters.adapter import Adapter, parse_toml
from adapters.errors import AdapterError
from adapters.records import remove_file, replace_file

AGENTS, CONFIG, COPY, RECEIPT = "AGENTS.md", ".codex/config.toml", ".codex/swarm", ".codex/swarm.json"
MARKS = {
    AGENTS: (b"<!-- swarm: managed block; `swarm adapter deploy` rewrites it -->", b"<!-- swarm: end -->"),
    CONFIG: (b"# swarm: managed block; `swarm adapter deploy` rewrites it", b"# swarm: end"),
}
DOCUMENT_BYTES, NAME_CHARACTERS, DESCRIPTION_CHARACTERS = 32_768, 64, 1_024  # Codex's own limits


class Receipt(msgspec.Struct, frozen=True):
    format: Literal[1]
    files: dict[str, str]  # ours, each with its SHA-256
    created: list[str]  # the shared files that did not exist before


def deploy(adapter: Adapter, workspace: Path, server: Sequence[str]) -> list[str]:
    """`server` is the command that serves the tools over MCP. Nothing is written unless all of it can be."""
    if not workspace.is_dir():
        raise AdapterError(f"{workspace} is not a folder")
    old = _receipt(workspace) or Receipt(1, {}, [name for name in MARKS if not (workspace / name).exists()])
    ours = _own_files(adapter)
    _check_ownership(workspace, old, [*ours, *old.files])
    blocks = {AGENTS: _instructions(adapter), CONFIG: _settings(server)}
    shared = {name: _with_block(workspace, name, text) for name, text in blocks.items()}
    _check_codex_reads_it(workspace, shared)
    places = {name: _inside(workspace, name) for name in (RECEIPT, *ours, *shared)}
    receipt = Receipt(1, {name: _digest(data) for name, data in ours.items()}, old.created)
    for name in old.files.keys() - ours.keys():
        remove_file(_inside(workspace, name), workspace.resolve())
    for name, data in {RECEIPT: msgspec.json.encode(receipt), **ours, **shared}.items():
        replace_file(places[name], data)
    return [*shared, *(name for name in ours if not name.startswith(COPY)), COPY]


def undo(workspace: Path) -> None:
    receipt = _receipt(workspace)
    if receipt is None:
        raise AdapterError(f"nothing is deployed in {workspace}")
    _check_ownership(workspace, receipt, list(receipt.files))
    for name, data in {name: _with_block(workspace, name, None) for name in MARKS}.items():
        if not data and name in receipt.created:
            remove_file(_inside(workspace, name), workspace.resolve())
        elif (workspace / name).exists():
            replace_file(_inside(workspace, name), data)
    for name in (*receipt.files, RECEIPT):
        remove_file(_inside(workspace, name), workspace.resolve())


def _own_files(adapter: Adapter) -> dict[str, bytes]:
    files = {f"{COPY}/{path}": text for path, text in adapter.files.items()}
    for skill in adapter.skills:
        if len(skill.name) > NAME_CHARACTERS or len(skill.description) > DESCRIPTION_CHARACTERS:
            raise AdapterError(
                f"Codex would drop or cut the skill {skill.name}: it allows {NAME_CHARACTERS} characters "
                f"for a name and {DESCRIPTION_CHARACTERS} for a description"
            )
        files[f".codex/skills/{skill.name}/SKILL.md"] = front_matter.join(skill.name, skill.description, skill.prose)
    return {name: text.encode() for name, text in files.items()}


def _instructions(adapter: Adapter) -> str:
    notes = f"\n\nNotes from earlier work are in `{COPY}/memory/`: search them when a task looks familiar."
    return adapter.instructions.strip() + notes * bool(adapter.memory)


def _settings(server: Sequence[str]) -> str:
    table = {"command": server[0], "args": list(server[1:]), "startup_timeout_sec": 120, "tool_timeout_sec": 600}
    return tomlkit.dumps({"mcp_servers": {"swarm": table}})


def _with_block(workspace: Path, name: str, text: str | None) -> bytes:
    """The file with its managed block set to `text`, or with no block."""
    path, (begin, end) = workspace / name, MARKS[name]
    data = path.read_bytes() if path.exists() else b""
    newline = b"\r\n" if begin + b"\r\n" in data else b"\n"  # an editor may have converted the file
    found = re.search(b"(%b)?%b.*?%b(%b)?" % (newline, re.escape(begin), re.escape(end), newline), data, re.DOTALL)
    if not data.count(begin) == data.count(end) == bool(found):
        raise AdapterError(f"the marks of the managed block in {path} are damaged: remove what is left of it")
    before, after = (data[: found.start()], data[found.end() :]) if found else (data, b"")
    if text is None:
        return before + b"\n" * bool(before and after and not before.endswith(b"\n")) + after
    if begin in text.encode() or end in text.encode():
        raise AdapterError(f"the adapter's text holds a mark of the managed block in {name}")
    return before + b"\n" * bool(before) + b"\n".join([begin, text.strip().encode(), end, after])


def _check_codex_reads_it(workspace: Path, shared: dict[str, bytes]) -> None:
    if (workspace / "AGENTS.override.md").exists():
        raise AdapterError(f"Codex reads AGENTS.override.md in {workspace} instead of AGENTS.md")
    where = f"{workspace / CONFIG}, with [mcp_servers.swarm] added,"
    limit = parse_toml(shared[CONFIG].decode(errors="replace"), where).get("project_doc_max_bytes")
    limit = limit if isinstance(limit, int) else DOCUMENT_BYTES
    size = len(shared[AGENTS]) + sum(path.stat().st_size for path in _documents_above(workspace.resolve()))
    if size > limit:
        raise AdapterError(
            f"Codex would cut its instructions: they would have {size:,} bytes, and it reads {limit:,}. "
            f"Shorten them, or raise project_doc_max_bytes in {workspace / CONFIG}"
        )


def _documents_above(workspace: Path) -> list[Path]:
    """Codex reads one document in each folder from the repository's root down, all against one limit."""
    folders = [workspace, *workspace.parents]
    root = next((number for number, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    choices = ([folder / "AGENTS.override.md", folder / AGENTS] for folder in folders[1 : root + 1])
    return [present[0] for paths in choices if (present := [path for path in paths if path.is_file()])]


def _check_ownership(workspace: Path, receipt: Receipt, names: Sequence[str]) -> None:
    for name in names:
        path = _inside(workspace, name)
        if not path.is_relative_to(workspace.resolve() / ".codex"):
            raise AdapterError(f"{workspace / name} is outside {workspace / '.codex'}")
        if path.exists() and _digest(path.read_bytes()) != receipt.files.get(name):
            raise AdapterError(f"{workspace / name} is your own, or you have edited it: move it away first")


def _inside(workspace: Path, name: str) -> Path:
    """A link within the workspace is followed, since AGENTS.md often is one."""
    path = (workspace / name).resolve()
    if not path.is_relative_to(workspace.resolve()):
        raise AdapterError(f"{workspace / name} leads out of the workspace")
    return path


def _receipt(workspace: Path) -> Receipt | None:
    path = workspace / RECEIPT
    try:
        return msgspec.json.decode(path.read_bytes(), type=Receipt) if path.exists() else None
    except msgspec.DecodeError as error:
        raise AdapterError(f"{path} is damaged: {error}") from error


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
