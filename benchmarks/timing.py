"""What the benchmarks share: the real command, plain `lean`, and paired timings."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import anyio

from lean_project.toolchain import find_toolchain

SWARM = [sys.executable, "-m", "swarm"]
EXAMPLES = Path(__file__).absolute().parents[1] / "examples"
HARD = Path(__file__).parent.absolute() / "Hard.lean"


@cache
def toolchain():
    return anyio.run(find_toolchain, Path(tempfile.gettempdir()), print)


@contextmanager
def scratch():
    """A folder that also holds the runs and the library, so that the user's are left alone."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SWARM_HOME"] = folder
        yield Path(folder)


def seconds(command, **options):
    start = time.perf_counter()
    subprocess.run(command, **{"check": True, "capture_output": True, **options})
    return time.perf_counter() - start


def lean_seconds(path, **options):
    return seconds([toolchain().lean, path], env=toolchain().environment(), **options)


def paired(first, second, repeats):
    """The medians of two timings that take turns, and of their ratio. The first pair only warms up."""
    pairs = [(first(), second()) for _ in range(repeats + 1)][1:]
    return *map(statistics.median, zip(*pairs, strict=True)), statistics.median(a / b for a, b in pairs)
