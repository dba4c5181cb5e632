"""What each worker adds, and what a second worker adds.

    python benchmarks/worker_gain.py kinds FOLDER... [--every N] [--heartbeats N]
    python benchmarks/worker_gain.py cores FILE...

`kinds` proves each problem again without each kind of step that it tried. Its budget is in heartbeats, so load does
not change the counts. `cores` times one worker against two, each in one run, on the problems that take one worker
over 3 s.
"""

import argparse
import tomllib
from pathlib import Path

from timing import scratch

from swarm import api
from swarm.find_adapter import find_adapter
from swarm.settings import Settings

KINDS = {
    "Explorer": {"conjectures"},
    "Generaliser": {"generalisation"},
    "invariants": {"loop_invariant", "fold_invariant", "for_invariant"},
    "solver's advice": {"advice"},
    "measures and laws": {"model"},
}


def steps_of_kind(kinds):
    skills = {path: text for path, text in find_adapter("default").files.items() if path.endswith("steps.toml")}
    return {
        f"{Path(path).parent.name}/{step['name']}"
        for path, text in skills.items()
        for step in tomllib.loads(text)["steps"]
        if step.get("each") in kinds
    }


def adapter_without(kinds, folder):
    """The default adapter, with the steps of these kinds waiting for a choice that no goal offers."""
    for path, text in find_adapter("default").files.items():
        for kind in kinds:
            text = text.replace(f'each = "{kind}"', 'each = "nothing"')
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return str(folder)


def proved(paths, **settings):
    files = api.bench(paths, Settings(**settings)).files if paths else []
    return {file.path: file for file in files if file.goals and all(goal.status == "proved" for goal in file.goals)}


def compare_kinds(options, folder):
    limits = {"heartbeats": options.heartbeats, "workers": 1, "timeout": 300, "polish": False}
    for problems in options.paths:
        paths = sorted(problems.glob("*.lean"))[:: options.every]
        solved = proved(paths, **limits)
        print(f"{problems.name}: {len(solved)} of {len(paths)}", flush=True)
        for name, kinds in KINDS.items():
            steps = steps_of_kind(kinds)
            tried = [path for path, file in solved.items() if any(steps & set(goal.tried) for goal in file.goals)]
            kept = proved(tried, adapter=adapter_without(kinds, folder / name), **limits)
            print(f"  without {name}: {len(solved) - len(tried) + len(kept)}", flush=True)


def compare_cores(options, _):
    alone = proved(options.paths, workers=1, timeout=options.timeout)
    slow = [path for path, file in alone.items() if file.seconds > 3]
    # Both are timed afresh, since a problem that was chosen for being slow was partly so by chance.
    one, two = (proved([options.paths[0], *slow], workers=workers, timeout=2 * options.timeout) for workers in (1, 2))
    both = [path for path in slow if path in one and path in two]
    for path in both:
        print(f"  {Path(path).stem}: {one[path].seconds:.1f} s with one, {two[path].seconds:.1f} s with two")
    totals = [sum(files[path].seconds for path in both) for files in (one, two)]
    print(f"two workers against one: {totals[0] / (totals[1] or 1):.2f}x on {len(both)} (target: at least 1.6)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["kinds", "cores"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth problem")
    parser.add_argument("--heartbeats", type=int, default=20_000)
    parser.add_argument("--timeout", type=float, default=30)
    options = parser.parse_args()
    with scratch() as folder:
        (compare_kinds if options.measure == "kinds" else compare_cores)(options, folder)


if __name__ == "__main__":
    main()
