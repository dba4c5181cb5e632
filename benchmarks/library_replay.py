"""Proving a moved file again, against one plain `lean` run of its solution. Target: at most 4x, for every file.

python benchmarks/library_replay.py FILE... [--timeout 20]

Each file must stand outside a Lake project. Those that the first search does not prove are left out.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio
from verify_speed import best_time

from lean_project.toolchain import find_toolchain

TARGET = 4
REPEATS = 3


def main(files: list[Path], timeout: str) -> None:
    toolchain = anyio.run(find_toolchain, Path.cwd(), print)
    print(f"{'file':28}{'first':>8}{'again':>8}{'lean':>8}{'ratio':>8}")
    ratios = []
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            moved, solved = Path(folder, "Moved.lean"), Path(folder, "Solved.lean")
            moved.write_bytes(b"-- This file has moved.\n" + file.read_bytes())
            prove = [sys.executable, "-m", "swarm", "prove", "--timeout", timeout, "--output", solved]
            environment = {**os.environ, "SWARM_HOME": folder}
            started = time.perf_counter()
            if subprocess.run([*prove, file], capture_output=True, env=environment).returncode:
                continue
            first = time.perf_counter() - started
            again = best_time([*prove, moved], REPEATS, env=environment)
            plain = best_time([toolchain.lean, solved], REPEATS, env=toolchain.environment())
        ratios.append(again / plain)
        print(f"{file.name:28}{first:7.2f}s{again:7.2f}s{plain:7.2f}s{ratios[-1]:7.1f}x", flush=True)
    if ratios:
        print(f"median {statistics.median(ratios):.1f}x, worst {max(ratios):.1f}x (target: at most {TARGET}x)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--timeout", default="20")
    main(**vars(parser.parse_args()))
