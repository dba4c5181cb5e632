"""Memory through one long search for goals that are out of reach. Target: it stays level.

python benchmarks/long_run.py [MINUTES]
"""

import subprocess
import sys
import time

import psutil
from timing import SWARM, scratch

from lean_project.memory import private_bytes

SAMPLES = 15
HARD = """\
def collatz : Nat → Nat → Nat
  | 0, n => n
  | k + 1, n => if n ≤ 1 then n else collatz k (if n % 2 = 0 then n / 2 else 3 * n + 1)
def orbit : Nat → List Nat → List Nat
  | 0, xs => xs
  | k + 1, xs => orbit k (xs.map (collatz 1) ++ xs.reverse)
theorem ends (n : Nat) : ∃ k, collatz k (n + 1) = 1 := by sorry
theorem all_end (xs ys : List Nat) (j : Nat) : ∃ k, ∀ x ∈ orbit j (xs ++ ys), collatz k x ≤ 1 := by sorry
"""


def main(minutes=30.0):
    with scratch() as folder:
        file = folder / "Hard.lean"
        file.write_text(HARD, encoding="utf-8")
        command = [*SWARM, "prove", file, "--no-tui", "--timeout", str(minutes * 60)]
        command += ["--workers", "1"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started, totals = time.monotonic(), []
        with subprocess.Popen(command, **quiet) as run:
            while time.sleep(minutes * 60 / SAMPLES) or run.poll() is None:
                totals.append(private_bytes(run.pid) / 2**20)
                swarm, age = psutil.Process(run.pid), (time.monotonic() - started) / 60
                family = [swarm, *swarm.children(recursive=True)]
                work = sum(sum(each.cpu_times()[:4]) for each in family) / 60
                sizes = [(each.name(), each.memory_info()) for each in family]
                parts = ", ".join(f"{name} {mib}" for name, size in sizes if (mib := (size.rss - size.shared) >> 20))
                print(f"{age:5.1f} min {totals[-1]:6.0f} MiB ({parts}); {work:.1f} min of CPU", flush=True)
    if len(totals) < SAMPLES - 1:
        sys.exit("the search ended early, so this says nothing about a long run")
    third = len(totals) // 3
    print(f"peak of the last third over that of the middle: {max(totals[-third:]) / max(totals[third:-third]):.2f}x")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
