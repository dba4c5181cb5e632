"""One run of `swarm prove` with a fault at a chosen moment, and the promises that must hold after it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from lemma_store import events
from lemma_store.journal import Journal, NoSuchRun
from lemma_store.library import Library
from tests.processes import wait_until_gone

ORIGINAL = """\
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
theorem easy (a b : Nat) : a + b = b + a := by sorry
theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by sorry
theorem total_replicate (n : Nat) : total (List.replicate n 1) = n := by sorry
theorem untrue (n : Nat) : total [n] = n + 1 := by sorry
"""
TRUE = {"easy", "total_append", "total_replicate"}
SEARCH_SECONDS = "60"
FAULTS = ("kill swarm", "kill a Lean", "kill every Lean", "interrupt", "terminate", "save")
USER_EDIT = "-- saved during the run\n"


@dataclass
class Trial:
    folder: Path
    toolchain: object

    def __post_init__(self):
        self.file = self.folder / "File.lean"
        (self.folder / "tmp").mkdir(parents=True)
        self.file.write_text(ORIGINAL, encoding="utf-8")

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "swarm", *(arguments or ("prove", self.file, "--timeout", SEARCH_SECONDS))]
        environment = {**os.environ, "SWARM_HOME": str(self.folder / "home"), "TMPDIR": str(self.folder / "tmp")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*command, "--json"], env=environment, cwd=self.folder, **pipes, **options)

    def run(self, fault, delay, rng):
        """The promises that were broken."""
        process = self.start()
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
        self.inflict(fault, process, rng)
        output, errors = process.communicate()
        broken, keys = self.check(output), self.proved_in_journal()
        if fault == "kill swarm" and keys is not None and process.returncode == -signal.SIGKILL:
            output, errors = self.start("resume", "--timeout", SEARCH_SECONDS).communicate()
            broken += self.check(output)
        with Library(self.folder / "home" / "library.db") as library:
            broken += [
                f"{name} was proved, then lost" for key, name in (keys or {}).items() if not library.closure(key)
            ]
        if fault == "save" and not self.file.read_text(encoding="utf-8").endswith(USER_EDIT):
            broken.append("the user's edit was overwritten")
        if "Traceback" in errors and keys is not None:  # before that, Python is still starting
            broken.append(f"a traceback: {errors[-1500:]}")
        if fault not in ("interrupt", "terminate") and keys is not None and TRUE - self.proved(output):
            broken.append(f"the run did not recover: {errors[-600:]}")
        return broken

    def inflict(self, fault, process, rng):
        signals = {"kill swarm": signal.SIGKILL, "interrupt": signal.SIGINT, "terminate": signal.SIGTERM}
        if fault in signals:
            process.send_signal(signals[fault])
        elif fault == "save":
            with self.file.open("a") as file:
                file.write(USER_EDIT)
        elif process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process(process.pid).children(recursive=True)
                leans = [member for member in family if member.name().startswith("swarm-")]
                for lean in leans if fault == "kill every Lean" else rng.sample(leans, min(1, len(leans))):
                    lean.kill()

    def check(self, output):
        broken = [f"an orphan: {orphan}" for orphan in wait_until_gone(self.processes(), patience=10)]
        text = self.file.read_text(encoding="utf-8")
        statements = [line.removesuffix(" sorry") for line in ORIGINAL.splitlines()]
        if not all(statement in text for statement in statements):
            broken.append("the file is damaged")
        if "untrue" in self.proved(output):
            broken.append("a false theorem was called proved")
        if text != ORIGINAL or self.proved(output):
            questions = "".join(f"#print axioms {name}\n" for name in self.proved(output))
            plain = subprocess.run([self.toolchain.lean, "--stdin"], input=(text + questions).encode(), stdout=-1)
            if plain.returncode or b"sorryAx" in plain.stdout:
                broken.append(f"plain lean disagrees: {plain.stdout.decode()}")
        return broken

    def processes(self):
        """Whatever still runs in the trial's folder, where every Lean has its scratch."""
        everyone = psutil.process_iter(["cwd"])
        return [each for each in everyone if each.info["cwd"] and Path(each.info["cwd"]).is_relative_to(self.folder)]

    @staticmethod
    def proved(output):
        goals = json.loads(output)["files"][0]["goals"] if output and json.loads(output)["files"] else []
        return {goal["name"] for goal in goals if goal["status"] == "proved"}

    def proved_in_journal(self):
        """The names of the proved lemmas by their keys, or None if the run had not begun."""
        try:
            with Journal.open(self.folder / "home" / "runs") as journal:
                seen = journal.read()
        except NoSuchRun:
            return None
        if not seen:
            return None
        nodes = {event.node: event for event in seen if isinstance(event, events.NodeAdded)}
        proved = (nodes[event.node] for event in seen if isinstance(event, events.Proved))
        return {node.key: node.name for node in proved if node.kind != "case"}


def undisturbed_seconds(folder, toolchain):
    """How long a run takes now, on this machine, once everything is compiled."""
    for attempt in ("cold", "warm"):
        trial, started = Trial(folder / attempt, toolchain), time.monotonic()
        output, errors = trial.start().communicate()
        assert trial.proved(output) == TRUE, errors
    return time.monotonic() - started
