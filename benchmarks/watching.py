"""How much the live screen slows a run: the work that Lean does in a fixed time, with it and with `--no-tui`.

    python -m benchmarks.watching FILE [SECONDS] [PAIRS]

FILE must have a goal that keeps the search busy for all of that time. It is not edited. The screen's CPU time, start-up
included, is printed too: it bounds the slowdown, and is far less noisy.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from lemma_store import events
from lemma_store.journal import Journal
from tests.screens.terminal import Terminal

SAMPLE_SECONDS = 0.5


def run(path, seconds, *options):
    """Gives the heartbeats spent and the screen's CPU seconds."""
    screen_cpu = 0.0
    with tempfile.TemporaryDirectory() as home:
        arguments = ("prove", path, "--diff", "--no-library", "--timeout", seconds, *options)
        with Terminal(*arguments, size=(200, 50), SWARM_HOME=home) as terminal:
            terminal.stream.feed = lambda data: None  # A real terminal draws far faster than the emulator.
            sampled = 0.0
            while terminal.read():
                if time.monotonic() - sampled < SAMPLE_SECONDS:
                    continue
                sampled = time.monotonic()
                with suppress(psutil.NoSuchProcess):
                    for child in psutil.Process(terminal.child.pid).children():
                        if "tui" in child.cmdline():
                            screen_cpu = sum(child.cpu_times()[:2])
        with Journal.open(Path(home, "runs")) as journal:
            if journal.read_only(events.FileFinished)[0].seconds < seconds:
                sys.exit(f"the search of {path} ended before {seconds} s; give a harder file")
            return sum(attempt.heartbeats for attempt in journal.read_only(events.Attempted)), screen_cpu


def main(path, seconds=30, pairs=2):
    seconds = int(seconds)
    results = [(run(path, seconds, "--no-tui"), run(path, seconds)) for _ in range(int(pairs))]
    plain, watched = ([pair[side][0] for pair in results] for side in (0, 1))
    cpu, cores = statistics.mean(pair[1][1] for pair in results), len(os.sched_getaffinity(0))
    print(f"heartbeats in {seconds} s: {plain} with --no-tui, {watched} with the screen")
    print(f"slowdown {1 - sum(watched) / sum(plain):.1%} (target under 5%)")
    print(f"the screen used {cpu:.1f} s of CPU, {cpu / seconds / cores:.1%} of {cores} cores")


if __name__ == "__main__":
    main(*sys.argv[1:])
