"""Child processes that cannot outlive us."""

import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

Start = Callable[[Sequence[str]], subprocess.Popen[bytes]]  # takes the words to put before the command
Launcher = Callable[[Start], subprocess.Popen[bytes]]

# Standard input is a pipe that we never write to. It closes when we die, even by SIGKILL, and a
# watching shell then kills the child's whole process group.
_WATCHED = 'ulimit -c 0; exec 3<&0 </dev/null; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- '


class Child:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self.pid = process.pid

    def kill(self) -> None:
        # Once the child is reaped its number may be reused; the watcher then deals with the rest of the group.
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group of zombies
                os.killpg(self.pid, signal.SIGKILL)

    async def wait(self) -> int:
        pause = 0.001
        while (status := self._process.poll()) is None:
            await anyio.sleep(pause)
            pause = min(pause * 1.2, 0.02)
        return status


@asynccontextmanager
async def child_process(
    command: Sequence[str | Path],
    *,
    stdout: int,
    stderr: int,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    redirections: str = "",
    launcher: Launcher = lambda start: start(()),
) -> AsyncIterator[Child]:
    """Start a command in a session of its own, out of reach of Ctrl-C, and kill it on leaving the block."""
    shell = ["/bin/sh", "-c", _WATCHED + redirections, "swarm"]
    process = launcher(
        lambda wrapper: subprocess.Popen(
            [*shell, *wrapper, *command],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            cwd=cwd,
            env=env,
            start_new_session=True,
        )
    )
    child = Child(process)
    try:
        yield child
    finally:
        child.kill()
        assert process.stdin is not None
        process.stdin.close()
        with anyio.CancelScope(shield=True):
            await child.wait()


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).strip()


async def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    launcher: Launcher = lambda start: start(()),
) -> Finished:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        async with child_process(
            command, stdout=out.fileno(), stderr=err.fileno(), cwd=cwd, env=env, launcher=launcher
        ) as child:
            status = await child.wait()
        out.seek(0)
        err.seek(0)
        return Finished(status, out.read().decode(errors="replace"), err.read().decode(errors="replace"))
