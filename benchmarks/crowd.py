"""One coordinator with 1,000 simulated workers on a plan of 100,000 nodes. Target: they are 90% busy.

    python -m benchmarks.crowd [--quick] [--seconds MEAN] [--holes N]...

The plan, the schedule, the coordinator and the journal are the real ones. A move sleeps and then draws its result.
The clock runs on the coordinator's CPU time and skips its waits, so other work on the machine does not count.
"""

import argparse
import asyncio
import gc
import resource
import selectors
import time

import anyio

from benchmarks.timing import scratch
from lemma_store.journal import Journal
from tests.plan.simulation import Simulation

WORKERS, NODES, MOVES, TARGET = 1000, 100_000, 8000, 0.9


class Skipping(selectors.DefaultSelector):
    skipped = 0.0

    def select(self, timeout=None):
        self.skipped += timeout or 0
        return super().select(0)


class CpuTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.skipping = Skipping()
        super().__init__(self.skipping)

    def time(self):
        return time.process_time() + self.skipping.skipped


async def measure(holes, nodes, moves, seconds, record):
    simulation = Simulation(WORKERS, holes, seconds)
    simulation.grow(nodes)
    simulation.board.run.record = record
    async with simulation.coordinator.searching():
        await simulation.until(2 * WORKERS)
        began, busy, cpu = anyio.current_time(), simulation.busy(), time.process_time()
        await simulation.until(2 * WORKERS + moves)
        share = (simulation.busy() - busy) / (anyio.current_time() - began) / WORKERS
        each = (time.process_time() - cpu) / (len(simulation.started) - 2 * WORKERS)
    print(
        f"{holes:5,} holes, {len(simulation.board.plan.nodes):,} nodes, {len(simulation.lemmas):,} lemmas,"
        f" moves of {seconds:g} s: {share:.1%} busy (target {TARGET:.0%}); {1000 * each:.2f} ms of CPU a move;"
        f" peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--holes", type=int, action="append")
    given = parser.parse_args()
    gc.set_threshold(50_000)  # as the command does
    for holes in given.holes or ([100] if given.quick else [1, 100, 1000]):
        with scratch() as folder, Journal.create(folder) as journal:
            arguments = (holes, NODES, MOVES // 4 if given.quick else MOVES, given.seconds, journal.append)
            anyio.run(measure, *arguments, backend_options={"loop_factory": CpuTimeLoop})
