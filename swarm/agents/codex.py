"""One agent played by the unchanged Codex binary, in a workspace of its own with no network."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import anyio
from codex_cli_bin import bundled_package_dir  # type: ignore[import-untyped]
from openai_codex import ApprovalMode, Codex, CodexConfig, CodexError, Thread, TurnHandle

from lean_project.errors import EnvironmentFailure
from swarm.agents.assignment import Assignment
from swarm.agents.gateway import Gateway, Guest
from swarm.agents.prompts import PROMPTS
from swarm.models.client import Model

T = TypeVar("T")
RESTARTS = 3  # in a row, with no answer from the model between them


@dataclass(frozen=True)
class Workspace:
    files: Mapping[str, str] = field(default_factory=dict)
    readable: Sequence[Path] = ()  # folders outside it; the `bin` of each is put on the PATH


async def run_codex(model: Model, work: Assignment, gateway: Gateway, workspace: Workspace) -> None:
    guest = Guest(model, work)
    with tempfile.TemporaryDirectory(prefix="swarm-codex-", ignore_cleanup_errors=True) as scratch:
        home, folder = Path(scratch, "home"), Path(scratch, "work")
        _prepare(home, folder, model, gateway, workspace)
        crashes = 0
        while True:
            calls = work.caller.calls
            with gateway.tokens.issued(guest) as token:
                try:
                    return await _session(guest, CodexConfig(env=_environment(home, token, model, workspace)), folder)
                # The SDK reports a failed turn as a RuntimeError, and a dead process sometimes as a broken pipe.
                except (CodexError, RuntimeError, BrokenPipeError) as error:
                    if guest.failure:
                        raise guest.failure from None
                    crashes = 1 if work.caller.calls > calls else crashes + 1
                    if crashes > RESTARTS:
                        raise EnvironmentFailure(f"Codex failed {crashes} times running: {str(error)[:500]}") from error
                    work.caller.on_retry(f"Codex stopped and is restarted: {str(error)[:200]}")
                finally:
                    guest.drop_calls()


async def _session(guest: Guest, config: CodexConfig, folder: Path) -> None:
    with anyio.CancelScope(shield=True):  # so that a process which has started is always closed
        codex = await _blocking(partial(Codex, config))
    try:
        instructions = f"{guest.work.instructions}\n\n{PROMPTS.codex}"
        start = partial(codex.thread_start, cwd=str(folder), developer_instructions=instructions, ephemeral=True)
        thread = await _blocking(partial(start, approval_mode=ApprovalMode.deny_all))
        message: str | None = await guest.work.briefing()
        while message is not None:
            message = await guest.work.after_answer(await _turn(guest, thread, message))
    finally:
        with anyio.CancelScope(shield=True):
            await _blocking(codex.close)


async def _turn(guest: Guest, thread: Thread, message: str) -> str:
    turn = await _blocking(partial(thread.turn, message))
    async with anyio.create_task_group() as group:
        group.start_soon(_steer, guest.work, turn)
        try:
            outcome: str | Exception = (await _blocking(turn.run)).final_response or ""
        except (CodexError, RuntimeError) as error:
            outcome = error  # raised outside the group, which would wrap it
        group.cancel_scope.cancel()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


async def _steer(work: Assignment, turn: TurnHandle) -> None:
    while True:
        news = await work.interruption()
        try:
            await _blocking(partial(turn.steer, news))
        except (CodexError, BrokenPipeError):
            return  # the turn has just ended, and the next one opens with the state of the plan


async def _blocking(function: Callable[[], T]) -> T:
    """A turn holds its thread for minutes, so it must not take one from a shared pool. Closing Codex frees it."""
    return await anyio.to_thread.run_sync(function, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))


def _prepare(home: Path, folder: Path, model: Model, gateway: Gateway, workspace: Workspace) -> None:
    home.mkdir()
    folder.mkdir()
    for name, text in workspace.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    quoted = partial(json.dumps, ensure_ascii=False)
    readable = {str(path) for path in (bundled_package_dir(), *workspace.readable)}
    config = (files("swarm.agents") / "codex.toml").read_text(encoding="utf-8")
    config = config.format(
        model=quoted(model.spec.name),
        relay=quoted(f"{gateway.url}/v1"),
        tools=quoted(f"{gateway.url}/mcp"),
        readable="\n".join(f'{quoted(path)} = "read"' for path in sorted(readable)),
    )
    (home / "config.toml").write_text(config, encoding="utf-8")


def _environment(home: Path, token: str, model: Model, workspace: Workspace) -> dict[str, str]:
    """The SDK adds this to our own environment, so what Codex should not have is made empty."""
    hidden = {
        name: "" for name in os.environ if name == model.spec.key_env or name.upper().endswith(("_KEY", "_PROXY"))
    }
    path = os.pathsep.join([*(str(folder / "bin") for folder in workspace.readable), os.environ.get("PATH", "")])
    return {**hidden, "HOME": str(home), "CODEX_HOME": str(home), "SWARM_TOKEN": token, "PATH": path}
