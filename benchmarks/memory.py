"""Peak memory of all of a run's processes (proportional set size): eight workers against one. Target: at most 1.5x."""

import subprocess
import time
from contextlib import suppress

import psutil
from timing import HARD, SWARM, scratch


def samples(folder, seconds, *options):
    command = [*SWARM, "bench", HARD, "--timeout", str(seconds), *options]
    found = []
    with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                found.append(sum(each.memory_full_info().pss for each in (run, *run.children(recursive=True))) / 2**20)
            time.sleep(0.25)
    return found


def main():
    with scratch() as folder:
        one, eight = (max(samples(folder, 15, "--workers", workers)) for workers in "18")
        print(f"one worker {one:.0f} MiB, eight {eight:.0f} MiB: {eight / one:.2f}x (target: at most 1.5x)")


if __name__ == "__main__":
    main()
