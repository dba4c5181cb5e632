"""Attempts a second: our server against a fresh `lean` for each attempt (target 20x) and the community REPL (4x).

python benchmarks/attempts.py REPL_BINARY PROBLEM.lean...

The attempts are recorded from real searches on the problems. Those that cite a helper or ran out of heartbeats are left
out, since the peers have neither helpers nor a limit for one tactic. Every checker has all cores, and what it needs
(imports, the file, the goals) is loaded before its clock starts.
"""

import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from pathlib import Path

import anyio
from timing import lean_seconds, scratch, toolchain

from lean_project.layout import below
from lean_project.pool import open_pool
from lean_project.source import Source
from lemma_store import events
from lemma_store.library import Library
from swarm.find_adapter import find_adapter
from swarm.run import Run
from swarm.selection import Target
from swarm.settings import Settings
from swarm.workbench import open_workbench

CORES = os.cpu_count()
EACH = 40  # attempts from one problem
FRESH = 40  # attempts that a fresh `lean` is timed on


@dataclass
class Recorded:
    document: object
    goal: object
    tactic: str
    closes: bool
    succeeded: bool
    context: str  # the file up to the theorem
    opening: str  # an `example` of the goal, up to where the tactic goes

    def command(self, tactic=None):
        return self.opening + below(tactic or self.tactic, 2)


async def record(pool, stack, path):
    heard = []
    run = Run(
        Settings(heartbeats=15_000), find_adapter("default"), stack.enter_context(Library(None)), pool, heard.append
    )
    bench = await stack.enter_async_context(open_workbench(run, Target(path), Source.read(path)))
    await bench.search()
    board, document, recorded = bench.board, bench.board.document, []
    usable = [
        event
        for event in heard
        if isinstance(event, events.Attempted)
        and event.outcome in ("closed", "split", "failed")
        and not any(lemma.name in event.tactic for lemma in board.lemmas)
    ]
    for event in random.Random(0).sample(usable, min(EACH, len(usable))):
        node = board.plan.nodes[event.node]
        statement = (await document.negate(node.goal)).text.removeprefix("⊢ ¬")
        opening = f"example : {statement} := by\n  " + (
            f"intro {' '.join(node.goal.locals)}" if node.goal.locals else "skip"
        )
        context = document.source.text[: node.hole.command.start].decode()
        failed = event.outcome == "failed"
        recorded.append(Recorded(document, node.goal, event.tactic, failed, not failed, context, opening))
    return recorded


async def ours(paths):
    async with open_pool(print) as pool, AsyncExitStack() as stack:
        attempts = [attempt for path in paths for attempt in await record(pool, stack, path)]
        attempts = await anyio.to_thread.run_sync(with_stated_goals, attempts)
        waiting = iter(attempts)

        async def work():
            for attempt in waiting:
                await attempt.document.run(attempt.goal, attempt.tactic, closes=attempt.closes)

        start = time.perf_counter()
        async with anyio.create_task_group() as tasks:
            for _ in range(CORES):
                tasks.start_soon(work)
        return attempts, len(attempts) / (time.perf_counter() - start)


class Repl:
    def __init__(self):
        environment = toolchain().environment() | {"LEAN_SYSROOT": str(toolchain().prefix)}
        self.process = subprocess.Popen(
            [sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", env=environment
        )
        self.files = {}

    def ask(self, **request):
        print(json.dumps(request, ensure_ascii=False), end="\n\n", file=self.process.stdin, flush=True)
        return json.loads("".join(iter(self.process.stdout.readline, "\n")))

    def command(self, attempt, tactic=None):
        if attempt.context not in self.files:
            self.files[attempt.context] = self.ask(cmd=attempt.context)["env"]
        return self.ask(cmd=attempt.command(tactic), env=self.files[attempt.context])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def with_stated_goals(attempts):
    """Those whose goal, as printed, is one that the peers can elaborate."""
    with Repl() as repl:
        replies = (repl.command(attempt, "sorry") for attempt in attempts)
        return [a for a, reply in zip(attempts, replies, strict=True) if "error" not in str(reply.get("messages"))]


def rate(jobs, count):
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(lambda job: job(), jobs))
    return count / (time.perf_counter() - start)


def repl_rates(attempts):
    """In command mode and in tactic mode, with one process a core. A first pass warms each as the search did ours."""
    with ExitStack() as stack:
        shares = [(stack.enter_context(Repl()), attempts[core::CORES]) for core in range(CORES)]
        states = [[repl.command(a, "sorry")["sorries"][0]["proofState"] for a in share] for repl, share in shares]
        commands = [lambda r=repl, s=share: [r.command(a) for a in s] for repl, share in shares]
        tactics = [
            lambda r=repl, s=share, o=own: [r.ask(tactic=a.tactic, proofState=n) for a, n in zip(s, o, strict=True)]
            for (repl, share), own in zip(shares, states, strict=True)
        ]
        rate(commands, 1)
        return rate(commands, len(attempts)), rate(tactics, len(attempts))


def fresh_rate(attempts, folder):
    sample = random.Random(0).sample(attempts, min(FRESH, len(attempts)))
    paths = [folder / f"Attempt{number}.lean" for number in range(len(sample))]
    for path, attempt in zip(paths, sample, strict=True):
        path.write_text(attempt.context + attempt.command(), encoding="utf-8")
    return rate([lambda path=path: lean_seconds(path, check=False) for path in paths], len(paths))


def main(paths):
    with scratch() as folder:
        attempts, our_rate = anyio.run(ours, paths)
        failing = sum(not attempt.succeeded for attempt in attempts) / len(attempts)
        print(f"{len(attempts)} attempts, {failing:.0%} failing, on {CORES} cores\nswarm: {our_rate:.0f} a second")
        commands, tactics = repl_rates(attempts)
        peers = {
            "fresh lean": (fresh_rate(attempts, folder), 20),
            "REPL commands": (commands, 4),
            "REPL tactics": (tactics, 4),
        }
        for name, (their_rate, target) in peers.items():
            print(f"{name}: {their_rate:.1f} a second; ours is {our_rate / their_rate:.1f}x (target {target}x)")


if __name__ == "__main__":
    main([Path(path) for path in sys.argv[2:]])
