"""How many problems the symbolic workers settle, and how soon.

    python benchmarks/solve_rates.py FOLDER... [--check] [--plot FILE.svg]

Each folder is a set with one `sorry` a file. A set called `false` counts refutations; the others count proofs.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path

import msgspec
from timing import scratch, toolchain

from swarm import api
from swarm.results import FileResult
from swarm.settings import Settings

# The size of each set, what stock Lean or Aesop solves of it, and the target.
KNOWN = {
    "isaplanner": (86, 65, 85),
    "clam": (50, 9, 48),
    "tip2015": (101, 40, 80),
    "verina": (93, 22, 55),
    "minif2f": (60, 37, 50),
    "false": (21, None, 18),
}
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555"]


def is_settled(result):
    wanted = "refuted" if Path(result.path).parent.name == "false" else "proved"
    return bool(result.goals) and all(goal.status == wanted for goal in result.goals)


def results(paths, settings, kept):
    """Each result with its time limit. One that is kept stands, unless it is a miss under a shorter limit."""

    def place(path):
        return kept / f"{Path(path).parent.name}-{Path(path).stem}.json"

    def read(path):
        return msgspec.json.decode(place(path).read_bytes(), type=tuple[FileResult, float])

    def keep(result):
        place(result.path).write_bytes(msgspec.json.encode((result, settings.timeout)))

    def is_due(path):
        return not place(path).exists() or not (is_settled(read(path)[0]) or read(path)[1] >= settings.timeout)

    if due := list(filter(is_due, paths)):
        api.bench(due, settings, api.Observer(on_file=keep))
    return list(map(read, paths))


def flaws(result):
    """Lean's messages on the solved file, at half of its default heartbeats."""
    with tempfile.TemporaryDirectory() as folder:
        solved = Path(folder, "Solved.lean")
        subprocess.run(["patch", "-s", "-o", solved, result.path], input=result.diff.encode(), check=True)
        command = [toolchain().lean, "--json", "-DmaxHeartbeats=100000", solved]
        printed = subprocess.run(command, capture_output=True, text=True, env=toolchain().environment()).stdout
    return [
        (message["severity"], message["data"].partition("\n")[0]) for message in map(json.loads, printed.splitlines())
    ]


def check(solved):
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        found = dict(zip((Path(result.path).stem for result in solved), threads.map(flaws, solved), strict=True))
    for severity in ("error", "warning"):
        flawed = {name: [text for kind, text in messages if kind == severity] for name, messages in found.items()}
        print(f"  plain lean: {sum(map(bool, flawed.values()))} of {len(solved)} with any {severity}")
        print(*(f"    {name}: {texts[0]}\n" for name, texts in flawed.items() if texts), sep="", end="")


def plot(curves, timeout):
    """The share of each set that is solved against time, on a logarithmic axis."""

    def x(seconds):
        return 50 + 470 * math.log(max(seconds, 0.5) / 0.5) / math.log(2 * timeout / 0.5)

    parts = ['<rect width="640" height="340" fill="white"/>', '<text x="255" y="334">seconds</text>']
    for percent in range(0, 101, 25):
        y = 300 - 2.8 * percent
        parts.append(
            f'<path d="M50 {y}H520" stroke="#ddd"/><text x="44" y="{y + 4}" text-anchor="end">{percent}%</text>'
        )
    parts += [f'<text x="{x(s):.0f}" y="316" text-anchor="middle">{s}</text>' for s in (1, 3, 10, 30) if s <= timeout]
    for row, (name, (times, count)) in enumerate(curves.items()):
        colour = COLOURS[row % len(COLOURS)]
        steps = "".join(f"H{x(t):.1f}V{300 - 280 * (n + 1) / count:.1f}" for n, t in enumerate(times))
        parts.append(f'<path d="M50 300{steps}H520" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="528" y="{24 + 18 * row}" fill="{colour}">{escape(name)} {len(times)}/{count}</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 340" font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth problem")
    parser.add_argument("--timeout", type=float, default=30)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder of results, to go on from")
    parser.add_argument("--check", action="store_true", help="compile each solution with plain lean")
    options = parser.parse_args()
    curves = {}
    with scratch() as folder:
        settings = Settings(timeout=options.timeout, workers=options.workers)
        kept = options.keep or folder
        kept.mkdir(exist_ok=True)
        for problems in options.folders:
            found = results(sorted(problems.glob("*.lean"))[:: options.every], settings, kept)
            solved = [result for result, _ in found if is_settled(result)]
            times = sorted(result.seconds for result in solved)
            curves[problems.name] = times, len(found)
            with_lemmas = sum(bool(result.goals[0].helpers) for result in solved)
            line = f"{problems.name}: {len(solved)} of {len(found)}, {with_lemmas} with helper lemmas"
            line += f", median {statistics.median(times):.1f} s (target: under 3)" if times else ""
            if problems.name in KNOWN:
                size, peers, target = KNOWN[problems.name]
                line += f"; target {target} of {size}" + (f", stock Lean or Aesop {peers}" if peers else "")
            missed = [f"{Path(result.path).stem} ({limit:g} s)" for result, limit in found if not is_settled(result)]
            print(line, *(["\n  missed:", *missed] if missed else []), flush=True)
            if options.check:
                check([result for result in solved if result.diff])
    if options.plot:
        options.plot.write_text(plot(curves, 30), encoding="utf-8")


if __name__ == "__main__":
    main()
