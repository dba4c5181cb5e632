"""How the time of `swarm prove` grows with the holes of a file. Target: 1,000 take at most 11x the time of 100.

python benchmarks/many_holes.py
"""

import json
import os
import subprocess
import time

from timing import SWARM, scratch

TARGET = 11


def measure(count):
    """Wall and processor seconds, with a new library."""
    with scratch() as folder:
        file = folder / "Many.lean"
        theorems = (f"theorem t{i} (a b : Nat) (h : a < b) : a + {i} < b + {i + 1} := by sorry\n" for i in range(count))
        file.write_text("".join(theorems), encoding="utf-8")
        command = [*SWARM, "prove", file, "--json"]
        started, used = time.monotonic(), sum(os.times()[2:4])
        result = subprocess.run(command, capture_output=True)
        wall, processor = time.monotonic() - started, sum(os.times()[2:4]) - used
    proved = sum(goal["status"] == "proved" for goal in json.loads(result.stdout)["files"][0]["goals"])
    print(f"{proved:5} of {count:4} proved in {wall:6.1f} s ({processor:.1f} s of processor time)", flush=True)
    return wall, processor


if __name__ == "__main__":
    measure(1)  # compiles whatever is not compiled yet
    few, many = measure(100), measure(1000)
    print(f"ratio {many[0] / few[0]:.1f}x ({many[1] / few[1]:.1f}x in processor time); target {TARGET}x")
