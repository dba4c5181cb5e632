"""Problems in order with one library, against an empty one for each. Target: 2x less time, and no fewer solved.

python benchmarks/library_gain.py PATH... [--timeout 10] [--heartbeats N]

Time is summed over the problems that both solve. With --heartbeats, each search has one worker and that budget, so the
counts repeat on a busy machine.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from lemma_store import events
from swarm.api import Observer, bench
from swarm.results import FileResult
from swarm.settings import Settings


def run(paths: list[str], settings: Settings) -> tuple[dict[str, FileResult], Counter[str]]:
    """The files that were solved, and the heartbeats of the attempts on each file."""
    heartbeats: Counter[str] = Counter()
    opened: list[str] = []

    def count(event: events.Event) -> None:
        if isinstance(event, events.FileOpened):
            opened.append(event.path)
        elif isinstance(event, events.Attempted):
            heartbeats[opened[-1]] += event.heartbeats

    result = bench(paths, settings, Observer(on_event=count))
    return {file.path: file for file in result.files if file.goals and file.is_complete}, heartbeats


def main(paths: list[str], timeout: float, heartbeats: int | None) -> None:
    budget = {"heartbeats": heartbeats, "workers": 1, "timeout": 3600} if heartbeats else {"timeout": timeout}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SWARM_HOME"] = folder
        alone, alone_heartbeats = run(paths, Settings.given(budget))
        shared, shared_heartbeats = run(paths, Settings.given({**budget, "library": str(Path(folder, "shared.db"))}))
    both = sorted(alone.keys() & shared.keys())
    print(f"{'':32}{'empty':>10}{'shared':>10}{'gain':>8}")
    for path in both:
        spent = f"{alone_heartbeats[path]} and {shared_heartbeats[path]} heartbeats"
        print(f"{Path(path).name:32}{alone[path].seconds:9.1f}s{shared[path].seconds:9.1f}s{'':8}   {spent}")
    print(f"{'solved':32}{len(alone):10}{len(shared):10}{'':8}   target: no fewer")
    for name, note, before, after in (
        ("seconds", "target: 2x", *(sum(files[path].seconds for path in both) for files in (alone, shared))),
        ("heartbeats", "", *(sum(counts[path] for path in both) for counts in (alone_heartbeats, shared_heartbeats))),
    ):
        print(
            f"{f'{name}, on {len(both)} problems':32}{before:10.1f}{after:10.1f}{before / (after or 1):7.2f}x   {note}"
        )
    print("helped by the library:", sum(any(goal.from_library for goal in file.goals) for file in shared.values()))
    print("only with an empty library:", *sorted(alone.keys() - shared.keys()))
    print("only with the shared one:", *sorted(shared.keys() - alone.keys()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--heartbeats", type=int)
    main(**vars(parser.parse_args()))
