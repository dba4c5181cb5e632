"""`swarm verify` against one plain `lean` run of the solution. Target: at most 4x, and linear in the declarations.

python benchmarks/verify_speed.py [REPEATS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio

from lean_project.toolchain import find_toolchain

TARGET = 4


def many(count):
    return "".join(f"theorem t{i} (a : Nat) : a + {i} ≥ {i} := by HOLE\n" for i in range(count))


REVERSE = """\
def rev : List α → List α
  | [] => []
  | x :: xs => rev xs ++ [x]
theorem rev_append (xs ys : List α) : rev (xs ++ ys) = rev ys ++ rev xs := by HOLE
"""
# The file, and the tactic for its holes.
FILES = {
    "one easy theorem": (many(1), "omega"),
    "induction with grind": (REVERSE, "induction xs <;> grind [rev]"),
    "a module file": ("module\n" + many(1), "omega"),
    "import Lean": ("import Lean\n" + many(1), "omega"),
    "kernel evaluation": (
        "".join(f"theorem k{i} : ∀ a < 60, ∀ b < 60, a * b < {3600 + i} := by HOLE\n" for i in range(6)),
        "decide +kernel",
    ),
    "100 theorems": (many(100), "omega"),
    "1,000 theorems": (many(1000), "omega"),
}


def best_time(command, repeats, **options):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def main(repeats):
    toolchain = anyio.run(find_toolchain, Path.cwd(), print)
    print(f"{'file':24}{'lean':>8}{'verify':>9}{'ratio':>8}   target")
    with tempfile.TemporaryDirectory() as folder:
        original, solution = Path(folder, "Original.lean"), Path(folder, "Solution.lean")
        for name, (text, tactic) in FILES.items():
            original.write_text(text.replace("HOLE", "sorry"), encoding="utf-8")
            solution.write_text(text.replace("HOLE", tactic), encoding="utf-8")
            plain = best_time([toolchain.lean, solution], repeats, env=toolchain.environment())
            verify = best_time([sys.executable, "-m", "swarm", "verify", original, solution], repeats)
            print(f"{name:24}{plain:7.2f}s{verify:8.2f}s{verify / plain:7.1f}x   {TARGET}x", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
