"""How soon a key press shows in `swarm watch`, with 5,000 nodes and 500 events a second.

    python -m benchmarks.keys

The journal is synthetic. The command is the real one on a 200x50 pseudo-terminal, and each figure includes the time
that a terminal emulator written in Python takes to read the screen. It needs an idle machine. The CPU time is all that
the command and the emulator use between the press and its showing.
"""

import itertools
import os
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

import psutil

from lemma_store import events as e
from lemma_store.journal import Journal
from tests.screens.terminal import Terminal

NODES, EVENTS_A_SECOND, PRESSES, TARGET_MS = 5000, 500, 200, 100
GOAL = "xs ys : List Nat\nih : f (g xs) = g (f xs)\n⊢ f{0} (g (x :: xs)) ys = g (f{0} (x :: xs)) ys"


def search(quickly=NODES):
    """Endless events, a fifth or more of which change the graph's shape, and more until it has `quickly` nodes."""
    chance, nodes, routes = random.Random(0), 4, 0
    for node in range(nodes):
        yield e.NodeAdded(node, "A.lean", "hole", "", f"goal{node}", "", GOAL.format(node))
    while True:
        node, by = chance.randrange(nodes), f"search-{chance.randrange(8)}"
        yield e.Attempted(node, by, "close", "simp_all [f, g]", "failed", 0.01, 1, "unsolved goals\n" + GOAL.format(0))
        if nodes < quickly or chance.random() < 0.1:
            for child in (nodes, nodes + 1):
                yield e.NodeAdded(child, "A.lean", "case", "", "", "", GOAL.format(child))
            yield e.RouteAdded(routes, node, [nodes, nodes + 1], "induction xs", by)
            if chance.random() < 0.5:
                yield e.Proved(nodes, None, by, "rfl")
            elif chance.random() < 0.3:
                yield e.RouteKilled(routes, "a child is false")
            nodes, routes = nodes + 2, routes + 1


def pour(journal, events, stop):
    began = time.monotonic()
    for tenth in itertools.count(1):
        for event in itertools.islice(events, EVENTS_A_SECOND // 10):
            journal.append(event)
        journal.flush()
        if stop.wait(max(began + tenth / 10 - time.monotonic(), 0)):
            return


def measure(terminal, label):
    def cursor():
        return next((y for y in range(terminal.screen.lines) if terminal.screen.buffer[y][1].data == "▌"), None)

    def cpu_seconds():
        return time.thread_time() + time.clock_gettime(~terminal.child.pid << 3 | 2)  # Linux's clock of a process

    def rest(seconds):
        end = time.monotonic() + seconds
        terminal.wait_until(lambda: time.monotonic() > end)

    rest(1)
    process = psutil.Process(terminal.child.pid)
    cpu, began = sum(process.cpu_times()[:2]), time.monotonic()
    rest(5)
    load = (sum(process.cpu_times()[:2]) - cpu) / (time.monotonic() - began)
    delays, costs = [], []
    for press in range(PRESSES):
        before, sent, used = cursor(), time.perf_counter(), cpu_seconds()
        terminal.child.send("j" if press // 10 % 2 == 0 else "k")
        terminal.wait_until(lambda before=before: cursor() not in (before, None))
        delays.append(1000 * (time.perf_counter() - sent))
        costs.append(1000 * (cpu_seconds() - used))
        rest(0.05)
    slow = statistics.quantiles(delays, n=20)[-1]
    print(
        f"{label:12} median {statistics.median(delays):3.0f} ms, 95th percentile {slow:3.0f} ms,"
        f" worst {max(delays):3.0f} ms, or {max(costs):3.0f} ms of CPU (target {TARGET_MS} ms);"
        f" {load:.0%} of a core with no key pressed"
    )


def main():
    with tempfile.TemporaryDirectory() as home, Journal.create(Path(home, "runs")) as journal:
        journal.append(e.RunStarted("prove", ["A.lean"], "{}", ".", os.getpid()))
        events, stop = search(), threading.Event()
        for event in events:
            journal.append(event)
            if isinstance(event, e.NodeAdded) and event.node >= NODES:
                break
        writer = threading.Thread(target=pour, args=(journal, events, stop))
        writer.start()
        try:
            with Terminal("watch", size=(200, 50), SWARM_HOME=home) as terminal:
                terminal.child.delaybeforesend = None
                terminal.wait_for("goal0")
                measure(terminal, "best routes")
                terminal.child.send("a")
                terminal.wait_for("Graph: every route")
                measure(terminal, "every route")
        finally:
            stop.set()
            writer.join()


if __name__ == "__main__":
    main()
