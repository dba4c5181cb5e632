"""Checks a text with the `lean` command alone, confined."""

import tempfile
from pathlib import Path

import msgspec

from lean_project.child import run
from lean_project.confine import Confinement
from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup


class Position(msgspec.Struct, frozen=True):
    line: int
    column: int


class Message(msgspec.Struct, frozen=True):
    severity: str
    pos: Position
    data: str


class LeanCrashed(EnvironmentFailure):
    """Lean did not reach the end of the text, so its silence means nothing."""


async def check(setup: FileSetup, text: bytes) -> list[Message]:
    with tempfile.TemporaryDirectory(prefix="swarm-") as folder:
        scratch = Path(folder)
        (scratch / "Text.lean").write_bytes(text)
        (scratch / "setup.json").write_text(setup.setup_json, encoding="utf-8")
        options = ["--setup", "setup.json"] if setup.project else []
        confinement = Confinement(setup, scratch)
        finished = await run(
            [setup.toolchain.lean, "--json", *options, "Text.lean"],
            cwd=scratch,
            env=confinement.environment(),
            launcher=confinement.launch,
        )
    lines = (line for line in finished.stdout.split("\n") if line.startswith('{"caption":'))
    messages = [msgspec.json.decode(line, type=Message) for line in lines]
    if finished.status != bool(errors(messages)):
        raise LeanCrashed(f"Lean stopped on {setup.path} (exit status {finished.status}): {finished.stderr[-2000:]}")
    return messages


def errors(messages: list[Message]) -> set[tuple[int, str]]:
    """By line and text, which filling a hole with one line does not move."""
    return {(message.pos.line, message.data) for message in messages if message.severity == "error"}
