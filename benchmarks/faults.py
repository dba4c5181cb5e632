"""Kills, interrupts or edits under `swarm prove` at seeded random moments. Target: no promise is ever broken.

python -m benchmarks.faults [COUNT] [SEED]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import anyio

from lean_project.toolchain import find_toolchain
from tests.faults.trial import FAULTS, Trial, undisturbed_seconds


def main(count=200, seed=0):
    rng, tried, failed = random.Random(seed), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        folder = Path(folder).resolve()
        toolchain = anyio.run(find_toolchain, folder, print)
        seconds = undisturbed_seconds(folder, toolchain)
        for number in range(count):
            fault, delay = FAULTS[number % len(FAULTS)], rng.uniform(0, seconds)
            broken = Trial(folder / str(number), toolchain).run(fault, delay, rng)
            tried[fault] += 1
            failed[fault] += bool(broken)
            print(number + 1, fault, "broke a promise" if broken else "kept", flush=True)
            for promise in broken:
                print(f"{fault} at {delay:.2f} s: {promise}", flush=True)
    for fault in tried:
        print(f"{fault:16}{failed[fault]:3} of {tried[fault]} broke a promise")
    print(f"in all: {failed.total()} of {count}, over a run of {seconds:.1f} s (target 0)")
    return failed.total() > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
