"""Problems in order with one library, against an empty one for each. Target: 2x less time, and no fewer solved.

python benchmarks/library_gain.py PATH... [--timeout 10] [--workers N] [--heartbeats N]

Both arms run in one process, on the same warm server, and take turns at going first on each problem. Sums are over the
problems that both solve. CPU time includes Lean, the judge and the lab. With --heartbeats and one worker, each search
has that budget, so what is solved does not depend on the machine's load.
"""

import argparse
import os
from dataclasses import dataclass, replace
from pathlib import Path

import anyio
import psutil
from timing import scratch

from lemma_store import events
from lemma_store.library import Library
from swarm.api import Observer, open_run
from swarm.proving import prove_file
from swarm.run import Run
from swarm.selection import Target, find_targets
from swarm.settings import Settings

ARMS = ("empty", "shared")


@dataclass(frozen=True)
class Outcome:
    is_solved: bool
    seconds: float
    cpu: float
    heartbeats: int


def cpu_seconds() -> float:
    """Of this process and its children, dead or alive."""
    return sum(os.times()[:4]) + sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children())


async def measure(run: Run, target: Target) -> Outcome:
    heartbeats, before = [], cpu_seconds()

    def record(event: events.Event) -> None:
        run.record(event)
        if isinstance(event, events.Attempted):
            heartbeats.append(event.heartbeats)

    file = await prove_file(replace(run, record=record), target)
    return Outcome(bool(file.goals) and file.is_complete, file.seconds, cpu_seconds() - before, sum(heartbeats))


async def compare(paths: list[str], settings: Settings) -> dict[Path, dict[str, Outcome]]:
    targets, results = await find_targets(paths, print), {}
    print(f"{'':30}", *(f"{arm:>8}{'CPU':>8}{'beats':>8} " for arm in ARMS))
    async with open_run("bench", targets, settings, Observer()) as (run, _):
        with Library(None) as empty:
            await measure(replace(run, library=empty), targets[0])  # neither arm pays for starting the processes
        for number, target in enumerate(targets):
            pair = results[target.path] = {}
            for arm in ARMS[:: -1 if number % 2 else 1]:
                with Library(None) as empty:
                    pair[arm] = await measure(replace(run, library=empty) if arm == "empty" else run, target)
            shown = (
                f"{each.seconds:7.2f}s{each.cpu:7.2f}s{each.heartbeats:8}{' ' if each.is_solved else '!'}"
                for each in map(pair.get, ARMS)
            )
            print(f"{target.path.stem:30}", *shown, flush=True)
    return results


def summarise(title: str, results: dict[Path, dict[str, Outcome]]) -> None:
    both = [pair for pair in results.values() if all(each.is_solved for each in pair.values())]
    print(f"\n{title:30}{'empty':>10}{'shared':>10}{'gain':>8}")
    print(f"{'solved':30}", *(f"{sum(pair[arm].is_solved for pair in results.values()):10}" for arm in ARMS), sep="")
    for field in ("seconds", "cpu", "heartbeats"):
        empty, shared = (sum(getattr(pair[arm], field) for pair in both) for arm in ARMS)
        print(f"{f'{field}, on {len(both)} problems':30}{empty:10.1f}{shared:10.1f}{empty / (shared or 1):7.2f}x")


def main(paths: list[str], timeout: float, workers: int | None, heartbeats: int | None) -> None:
    with scratch():
        limits = {"heartbeats": heartbeats, "timeout": 3600 if heartbeats else timeout}
        results = anyio.run(compare, paths, Settings(workers=workers, write=False, **limits))
    for folder in dict.fromkeys(path.parent for path in results):
        summarise(folder.name, {path: pair for path, pair in results.items() if path.parent == folder})
    summarise("all (target: 2x less time)", results)
    for arm, other in (ARMS, ARMS[::-1]):
        alone = [path.stem for path, pair in results.items() if pair[arm].is_solved and not pair[other].is_solved]
        print(f"solved only by the {arm} arm:", *alone or ["none"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--heartbeats", type=int)
    main(**vars(parser.parse_args()))
