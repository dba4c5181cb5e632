"""Proving a moved or changed-back file again, against one plain `lean` run of its solution. Target: at most 4x.

python benchmarks/library_replay.py FILE... [--timeout 60] [--repeats 3]

Each file must stand outside a Lake project. Those that the first search does not prove are left out. The moved file
has another name and its text another position. The changed-back one is also proved with a further theorem in it,
and that edit is then undone.
"""

import argparse
import os
import statistics
import subprocess
from pathlib import Path

from timing import SWARM, lean_seconds, scratch, seconds

TARGET = 4


def timed(measure, argument) -> tuple[float, float]:
    """Wall and processor seconds. Only the latter mean much on a busy machine, though they hide all overlap."""
    before = sum(os.times()[2:4])
    return measure(argument), sum(os.times()[2:4]) - before


def main(files: list[Path], timeout: str, repeats: int) -> None:
    print(f"{'':44}{'first':>8}{'again':>8}{'lean':>8}{'ratio':>8}{'in CPU':>8}")
    ratios = []
    for file in files:
        with scratch() as folder:
            here, moved, solved = (folder / f"{name}.lean" for name in ("Here", "Moved", "Solved"))
            prove = [*SWARM, "prove", "--timeout", timeout, "--output", solved]
            here.write_bytes(file.read_bytes())
            moved.write_bytes(b"-- This file has moved.\n" + file.read_bytes())
            try:
                first = seconds([*prove, here])
            except subprocess.CalledProcessError:
                continue
            here.write_bytes(file.read_bytes() + b"\n-- An edit.\nexample (n : Nat) : n < n + 1 := sorry\n")
            seconds([*prove, here])
            here.write_bytes(file.read_bytes())
            for how, path in (("moved", moved), ("changed back", here)):
                runs = [(*timed(seconds, [*prove, path]), *timed(lean_seconds, solved)) for _ in range(repeats)]
                again, cpu, plain, plain_cpu = map(statistics.median, zip(*runs, strict=True))
                ratios.append(again / plain)
                times = f"{first:7.2f}s{again:7.2f}s{plain:7.2f}s"
                print(f"{f'{file.stem}, {how}':44}{times}{ratios[-1]:7.1f}x{cpu / plain_cpu:7.1f}x", flush=True)
    if ratios:
        print(f"worst {max(ratios):.1f}x (target: at most {TARGET}x)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--timeout", default="60")
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
