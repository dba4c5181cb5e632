"""Renames a cited theorem in randomly drawn proofs of a file, as a toolchain bump might, and counts the repairs.

python benchmarks/repair.py FILE... [--count 10] [--seconds 60] [--seed 0] [--similar]

Lean's own source will do for FILE. The old name shares no word with the true one, unless --similar is given.
"""

import argparse
import difflib
import random
from pathlib import Path

import anyio
from timing import scratch

from lean_project.lake import setup_file
from lean_project.outline import outline
from lean_project.source import Edit, Source
from swarm import api
from swarm.settings import Settings


async def damage(path, count, rng, is_similar):
    source = Source.read(path)
    commands = (await outline(await setup_file(path, print), source.text.decode(), print, trace=True)).commands
    theorems = {command.theorem_name for command in commands}
    uses = [[m for tactic in each.tactics for m in tactic.mentions if m.name in theorems] for each in commands]
    uses = [mentions for mentions in uses if mentions]
    drawn = [rng.choice(mentions) for mentions in rng.sample(uses, min(count, len(uses)))]
    edits = (Edit(m.stop, m.stop, "_old") if is_similar else Edit(m.start, m.stop, "vanished") for m in drawn)
    path.write_bytes(source.with_edits(edits).raw)
    return len(drawn)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--similar", action="store_true")
    options = parser.parse_args()
    for file in options.files:
        with scratch() as folder:
            (copy := folder / file.name).write_bytes(file.read_bytes())
            broken = anyio.run(damage, copy, options.count, random.Random(options.seed), options.similar)
            before = copy.read_text().splitlines()
            [result] = api.prove(copy, Settings(repair=True, use_library=False, timeout=options.seconds)).files
            removed = sum(line.startswith("- ") for line in difflib.ndiff(before, copy.read_text().splitlines()))
        repaired = sum(goal.proof is not None for goal in result.goals)
        print(f"{file}: {repaired} of {broken} repaired, {removed} lines replaced, {result.seconds:.0f} s")
        for goal in result.goals:
            if goal.proof is None:
                print(f"  {goal.name}: {goal.reason or goal.status}")
        if result.failure:
            print(*result.errors)


if __name__ == "__main__":
    main()
