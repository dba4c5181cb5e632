"""Runs `prove` or `bench` in a terminal: progress, Ctrl-C and the report."""

import signal
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio
import msgspec

from lean_project.tasks import background
from lemma_store.events import RunCommand
from swarm.api import Observer, prove_async
from swarm.cli.ink import Ink, say
from swarm.cli.live_screen import LiveScreen
from swarm.cli.progress import Progress
from swarm.cli.summary import Summary
from swarm.results import RunResult
from swarm.settings import Settings

ABORTED = 130

Work = Callable[[Observer, anyio.Event], Awaitable[RunResult]]  # the event stops it


@dataclass(frozen=True)
class Presentation:
    is_bench: bool = False
    as_json: bool = False
    diff: bool = False
    tui: bool = True
    is_repair: bool = False


def run_command(paths: list[str], settings: Settings, presentation: Presentation, *, list_only: bool) -> int:
    if not list_only:
        command: RunCommand = "bench" if presentation.is_bench else "prove"
        return present(lambda observer, stop: prove_async(paths, settings, observer, command, stop), presentation)
    from swarm.listing import list_holes

    with LiveScreen(wanted=False) as screen:
        result = anyio.run(list_holes, paths, settings, Progress(screen, is_brief=presentation.is_bench).say)
    _print(result, presentation, list_only=True)
    return 0


def present(work: Work, presentation: Presentation) -> int:
    started = time.monotonic()
    with LiveScreen(wanted=presentation.tui) as screen:
        progress = Progress(screen, is_brief=presentation.is_bench)
        result = anyio.run(_until_interrupted, work, Observer(progress.say, screen.attach, progress.notice))
    if result is None:
        say("swarm: interrupted; `swarm resume` goes on with every lemma that was proved")
        return ABORTED
    _print(result, presentation, seconds=time.monotonic() - started)
    if not presentation.as_json and (advice := _advice(result, presentation)):
        sys.stdout.flush()
        say(advice)
    return result.exit_status


async def _until_interrupted(work: Work, observer: Observer) -> RunResult | None:
    """The first signal ends the search and keeps what is proved; the second ends everything."""
    stop = anyio.Event()

    async def listen() -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            async for _ in signals:
                if stop.is_set():
                    tasks.cancel_scope.cancel()
                stop.set()
                observer.report("Stopping: checking and saving what is proved. Ctrl-C again quits at once.")

    async with background() as tasks:
        tasks.start_soon(listen)
        return await work(observer, stop)
    return None


def _advice(result: RunResult, presentation: Presentation) -> str | None:
    if result.stopped:
        return f"Stopped early. `swarm resume {result.run}` goes on, also with any file that was not reached."
    errors = [error for file in result.files if not file.failure for error in file.errors]
    if not presentation.is_repair and any(": error: " in error for error in errors):  # not a time-out or a conflict
        return "Lean reports errors outside the holes. `--repair` mends those that are in proofs."
    return None


def _print(result: RunResult, presentation: Presentation, *, list_only: bool = False, seconds: float = 0) -> None:
    for file in result.files:
        for error in file.errors:
            say(f"swarm: {error}" if file.failure else error)
    if presentation.as_json:
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
        return
    # A patch on standard output must be nothing but the patch, byte for byte, unless a person is reading it.
    stream = sys.stderr if presentation.diff else sys.stdout
    words = Summary(Ink.for_stream(stream), seconds, shows_proofs=not presentation.diff)
    for line in (words.listing if list_only else words.table if presentation.is_bench else words.report)(result):
        print(line, file=stream)
    if presentation.diff:
        patch = "".join(file.diff for file in result.files)
        sys.stdout.buffer.write(
            (Ink.for_stream(sys.stdout).code(patch, "diff") if sys.stdout.isatty() else patch).encode()
        )
