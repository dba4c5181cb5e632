"""The work that a search does on `--ray local`, against the same cores without Ray. Target: at least 85%.

    python -m benchmarks.cluster [HEARTBEATS] [PAIRS] [WORKERS]

Work is the heartbeats of attempts, from the first attempt to the last, so Ray's start is apart. On a busy machine, go
by the work for each second of CPU, which counts all of Ray's processes but not the waits for a message.
"""

import statistics
import sys
import time
from dataclasses import dataclass

import psutil

from benchmarks.timing import HARD, scratch
from lemma_store import events
from swarm import api
from swarm.settings import Settings

TARGET = 0.85


def cpu_seconds():
    me = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (me, *me.children(recursive=True))), sum(me.cpu_times()[:2])


@dataclass
class Meter:
    heartbeats: int = 0
    attempts: int = 0
    first: tuple = ()
    last: tuple = ()

    def notice(self, event):
        if isinstance(event, events.Attempted):
            self.first = self.first or (time.monotonic(), *cpu_seconds())
            self.heartbeats += event.heartbeats
            self.attempts += 1
        elif isinstance(event, events.FileJudged | events.GoalFinished):
            self.last = self.last or (time.monotonic(), *cpu_seconds())


def measure(ray, heartbeats, workers):
    meter, began = Meter(), time.monotonic()
    settings = Settings(ray=ray, heartbeats=heartbeats, timeout=3600, workers=workers)
    api.bench(HARD, settings, api.Observer(on_event=meter.notice))
    wall, cpu, own = (after - before for before, after in zip(meter.first, meter.last, strict=True))
    print(
        f"{'Ray' if ray else 'plain':6}{meter.attempts:6} attempts in {wall:5.1f} s and {cpu:5.1f} s of CPU, the"
        f" coordinator {1000 * own / meter.attempts:.1f} ms each; the first after {meter.first[0] - began:.1f} s",
        flush=True,
    )
    return meter.heartbeats / wall, meter.heartbeats / cpu


def main(heartbeats=100_000, pairs=3, workers=None):
    with scratch():
        runs = [[measure(ray, heartbeats, workers) for ray in ("local", None)] for _ in range(pairs)]
    wall, cpu = (statistics.median(ray[side] / plain[side] for ray, plain in runs) for side in (0, 1))
    print(f"Ray does {wall:.0%} of the work a second, and {cpu:.0%} for a second of CPU (target {TARGET:.0%})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
