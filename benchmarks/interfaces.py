"""Each feature through each interface, on a usual input and on one ten times that size: CPU time and peak memory.

    python -m benchmarks.interfaces [--quick] [WORD...]

Target: no cost grows faster than its job, so no ratio is above 10. Words choose the cases with them in their names.
--quick divides the sizes by five. Memory is what all of a command's processes hold together, without mapped imports.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import threading
import time
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import msgspec
from mcp import Client, StdioServerParameters

from benchmarks.keys import search
from benchmarks.library_scale import lemma
from benchmarks.timing import SWARM, scratch, toolchain
from lean_project.memory import private_bytes
from lemma_store import events
from lemma_store.journal import Journal
from lemma_store.library import Library
from swarm.home import default_library, runs_folder
from tests.screens.terminal import Terminal

TARGET = 10
SAMPLE_SECONDS = 0.1
CASES = {}


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0
    megabytes: float = 0


@contextmanager
def measured():
    """Of the processes that start and end within the block."""
    cost, over, own = Cost(), threading.Event(), private_bytes(os.getpid())

    def sample():
        while not over.wait(SAMPLE_SECONDS):
            cost.megabytes = max(cost.megabytes, (private_bytes(os.getpid()) - own) / 2**20)

    sampler = threading.Thread(target=sample)
    began, used = time.monotonic(), sum(os.times()[2:4])
    sampler.start()
    try:
        yield cost
    finally:
        over.set()
        sampler.join()
    cost.wall, cost.cpu = time.monotonic() - began, sum(os.times()[2:4]) - used


def run(*command):
    with measured() as cost:
        done = subprocess.run(list(map(str, command)), capture_output=True, env=toolchain().environment())
    if done.returncode:
        sys.exit(f"{command} ended with status {done.returncode}:\n{(done.stdout + done.stderr).decode()[-2000:]}")
    return cost


def swarm(*arguments):
    return run(*SWARM, *arguments)


def case(name, usual, unit):
    """A case makes its input in the current folder, and gives the cost of the work on it."""
    return lambda measure: CASES.setdefault(name, (measure, usual, unit))[0]


def theorem(number, proof="sorry"):
    return (
        f"def scale{number} : List Nat → Nat\n  | [] => 0\n  | x :: xs => {number + 1} * x + scale{number} xs\n"
        f"theorem joined{number} (a b : List Nat) : scale{number} (a ++ b) = scale{number} a + scale{number} b := by\n"
        f"  {proof.format(number)}\n"
    )


def holes(count, name="Holes.lean", proof="sorry", first=0):
    Path(name).write_text("".join(theorem(first + number, proof) for number in range(count)), encoding="utf-8")
    return name


PROOF = "induction a <;> simp_all [scale{0}, Nat.add_assoc]"


def long_file(lines):
    proved = "/-- Adding\nkeeps it. -/\ntheorem t{0} (a b : Nat) (h : a < b) : a + {0} < b + {0} := by\n  omega\n\n"
    text = "".join(map(proved.format, range(lines // 5 - 1))) + theorem(0)
    Path("Long.lean").write_text(text, encoding="utf-8")
    return "Long.lean"


def journal_of(nodes):
    """A stopped run on one easy hole, with a synthetic past."""
    with Journal.create(runs_folder()) as journal, journal.database.transaction():
        journal.append(events.RunStarted("prove", [holes(1, "A.lean")], "{}", str(Path.cwd()), os.getpid()))
        journal.append(events.FileOpened("A.lean", "earlier"))
        for event in itertools.takewhile(lambda event: getattr(event, "node", 0) < nodes, search(nodes)):
            journal.append(event)
            for _ in range(8 * isinstance(event, events.Attempted)):
                journal.append(msgspec.structs.replace(event, step="close"))
        journal.append(events.RunFinished("stopped"))


def library_of(lemmas):
    chance = random.Random(0)
    with Library(default_library()) as library, library.database.transaction():
        for number in range(lemmas):
            library.add(lemma(number, chance))


@case("command: prove", 10, "holes")
def _(size):
    return swarm("prove", holes(size))


@case("command: prove --list", 50, "holes")
def _(size):
    return swarm("prove", holes(size), "--list")


@case("command: prove, a hole at the end", 500, "lines")
def _(size):
    return swarm("prove", long_file(size), "--timeout", 3600)


@case("peer: plain lean on that file", 500, "lines")
def _(size):
    return run(toolchain().lean, long_file(size))


@case("command: prove, a project", 20, "files")
def _(size):
    Path("lakefile.toml").write_text('name = "p"\ndefaultTargets = ["P"]\n[[lean_lib]]\nname = "P"\n')
    Path("P").mkdir()
    Path("P.lean").write_text("def shared := 1\n")
    run(toolchain().lake, "build")
    for number in range(size):
        Path(f"P/F{number}.lean").write_text("import P\n" + theorem(number), encoding="utf-8")
    return swarm("prove", "P", "--timeout", 3600)


@case("command: prove --repair", 3, "broken proofs")
def _(size):
    return swarm("prove", holes(size, proof=PROOF.replace("Nat.add_assoc", "Nat.gone")), "--repair", "--timeout", 3600)


@case("command: bench", 3, "files")
def _(size):
    return swarm("bench", *(holes(1, f"F{number}.lean", first=number) for number in range(size)))


@case("command: verify", 20, "theorems")
def _(size):
    return swarm("verify", holes(size), holes(size, "Solved.lean", PROOF))


@case("command: train", 4, "goals")
def _(size):
    tasks = holes(size), "--validation", holes(size, "Gate.lean", first=size)
    return swarm("train", *tasks, "--out", "trained", "--heartbeats", 500, "--max-rollouts", 4 * size)


@case("command: adapter eval", 4, "goals")
def _(size):
    return swarm("adapter", "eval", "default", holes(size), "--heartbeats", 500)


@case("command: resume", 5000, "nodes")
def _(size):
    journal_of(size)
    return swarm("resume")


@case("command: report", 5000, "nodes")
def _(size):
    journal_of(size)
    return swarm("report", "--output", "run.html")


@case("command: report --all", 5000, "nodes")
def _(size):
    journal_of(size)
    return swarm("report", "--all", "--output", "run.html")


@case("command: runs --limit 0", 20, "runs")
def _(size):
    for _ in range(size):
        journal_of(50)
    return swarm("runs", "--limit", 0)


@case("command: library search", 1000, "lemmas")
def _(size):
    library_of(size)
    return swarm("library", "search", "bababa")


@case("command: library export", 1000, "lemmas")
def _(size):
    library_of(size)
    return swarm("library", "export", "lemmas.jsonl")


@case("command: library import", 1000, "lemmas")
def _(size):
    library_of(size)
    swarm("library", "export", "lemmas.jsonl")
    return swarm("library", "import", "lemmas.jsonl", "--library", "other.db")


@case("Python: prove, then verify", 10, "holes")
def _(size):
    program = f"""\
from swarm.api import prove
from swarm.settings import Settings
from swarm.verify import verify
prove({holes(size)!r}, Settings(output="Solved.lean"))
assert verify("Holes.lean", "Solved.lean").accepted
"""
    return run(sys.executable, "-c", program)


@case("MCP: goals, search and check for each hole", 5, "holes")
def _(size):
    server = StdioServerParameters(
        command="sh", args=["-c", '"$@" 2>log', "sh", *SWARM, "mcp", holes(size), "--no-symbolic"], env=dict(os.environ)
    )

    async def converse():
        async with Client(server) as client:
            for number in range(size):
                await client.call_tool("goals", {})
                await client.call_tool("search", {"query": "append assoc"})
                await client.call_tool("check", {"code": "theorem" + theorem(number, PROOF).partition("theorem")[2]})

    with measured() as cost:
        anyio.run(converse)
    if "sorry" in Path("Holes.lean").read_text(encoding="utf-8"):
        sys.exit("the MCP server did not write the proofs")
    return cost


@case("TUI: watch, to the first screen", 5000, "nodes")
def _(size):
    journal_of(size)
    with measured() as cost, Terminal("watch", size=(200, 50)) as terminal:
        terminal.wait_until(lambda: "goal0" in terminal.text, 600)
        terminal.child.send("q")
        terminal.status()
    return cost


@case("TUI: prove", 10, "holes")
def _(size):
    with measured() as cost, Terminal("prove", holes(size), size=(200, 50)) as terminal:
        terminal.stream.feed = lambda data: None
        assert terminal.status() == 0
    return cost


def cost_of(measure, size):
    with scratch() as folder, chdir(folder):
        return measure(size)


def main(words, quick):
    cost_of(CASES["command: prove"][0], 1)  # compiles whatever is not compiled yet
    ours, theirs = swarm("--help"), run(sys.executable, "-c", "import typer")
    print(f"--help takes {ours.cpu:.2f} s of CPU, {ours.cpu / theirs.cpu:.1f}x an import of typer (target 4x)")
    print(f"{'':46}{'sizes':>30}{'CPU, s':>16}{'ratio':>7}{'wall, s':>16}{'MB':>12}   target: ratio under {TARGET}")
    for name, (measure, usual, unit) in CASES.items():
        if not words or any(word in name for word in words):
            size = max(1, usual // 5) if quick else usual
            small, large = cost_of(measure, size), cost_of(measure, 10 * size)
            print(
                f"{name:46}{f'{size:,} and {10 * size:,} {unit}':>30}{small.cpu:8.2f}{large.cpu:8.2f}"
                f"{large.cpu / small.cpu:7.1f}{small.wall:8.1f}{large.wall:8.1f}"
                f"{small.megabytes:6.0f}{large.megabytes:6.0f}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--quick", action="store_true")
    main(**vars(parser.parse_args()))
