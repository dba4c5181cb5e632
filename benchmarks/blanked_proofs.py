"""Blanks randomly drawn proofs in a copy of a built Lake project, and counts how many `swarm prove` brings back.

python benchmarks/blanked_proofs.py PROJECT FOLDER [--count 200] [--heartbeats 5000] [--seed 0]

FOLDER is relative to PROJECT. Target: no file that the tool fails to handle. A file is mishandled when the command
fails, misses a blanked theorem, finds a proof that it cannot place, or writes something with a new error.
"""

import argparse
import random
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import anyio
import timing

from lean_project.folder import lean_files
from lean_project.lake import setup_file
from lean_project.outline import outline
from lean_project.plain.command import check, errors
from lean_project.source import Edit, edited
from swarm.api import prove_async
from swarm.settings import Settings


class Mishandled(Exception):
    pass


async def blank(setup, text, count, rng):
    commands = (await outline(setup, text.decode(), print)).commands
    theorems = [each for each in commands if each.proof and not each.errors and not each.has_sorry]
    drawn = rng.sample(theorems, min(count, len(theorems)))
    return [each.theorem_name for each in drawn], edited(text, [Edit(*each.proof, ":= by sorry") for each in drawn])


async def prove(setup, blanked, names, heartbeats, output):
    settings = Settings(heartbeats=heartbeats * len(names), timeout=3600, use_library=False, output=str(output))
    [file] = (await prove_async(setup.path, settings)).files
    goals = {goal.name: goal.status for goal in file.goals}
    if file.failure:
        raise Mishandled(file.errors)
    if missed := set(names) - goals.keys():
        raise Mishandled(f"no goal for {sorted(missed)}: {file.errors}")
    if refused := [goal.reason for goal in file.goals if re.search("refused|in place", goal.reason or "")]:
        raise Mishandled(f"a proof was found and then lost: {refused}")
    if "refuted" in goals.values():
        raise Mishandled(f"a true theorem was refuted: {goals}")
    if output.read_bytes() != blanked and (after := errors(await check(setup, output.read_bytes()))):
        before = errors(await check(setup, blanked))
        if len(after) > len(before):
            raise Mishandled(f"new errors: {after - before}")
    return [goals[name] for name in names]


async def main(arguments, scratch):
    project = shutil.copytree(arguments.project, scratch / "project", symlinks=True)
    files = await lean_files(project / arguments.folder)
    rng = random.Random(arguments.seed)
    # Elaborating every file to list its theorems would take longer than the benchmark, so the word stands in for them.
    places = [file for file in files for _ in range(file.read_bytes().count(b"theorem "))]
    rng.shuffle(places)
    statuses, handled, mishandled = Counter(), set(), set()
    while places and (wanted := arguments.count - statuses.total()):
        draw, places = Counter(places[:wanted]), places[wanted:]
        for file, count in draw.items():
            setup, text = await setup_file(file, print), file.read_bytes()
            names, blanked = await blank(setup, text, count, rng)
            if not names:
                continue
            file.write_bytes(blanked)
            try:
                found = await prove(setup, blanked, names, arguments.heartbeats, scratch / "Output.lean")
                handled.add(file)
            except Exception as error:  # a crash counts too
                found = ["mishandled"] * len(names)
                mishandled.add(file)
                print(f"MISHANDLED {names}: {error!r}")
            file.write_bytes(text)
            statuses.update(found)
            print(file.relative_to(project), dict(Counter(found)), flush=True)
    print(f"\n{statuses['proved']} of {statuses.total()} proofs came back, with {arguments.heartbeats} heartbeats each")
    print(f"{statuses['conditional']} more were found, but rest on another blanked proof")
    print(f"files mishandled: {len(mishandled)} of {len(handled | mishandled)} (target 0)")
    return bool(mishandled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--heartbeats", type=int, default=5000, help="of search, for each blanked proof")
    parser.add_argument("--seed", type=int, default=0)
    with timing.scratch() as folder:
        sys.exit(anyio.run(main, parser.parse_args(), folder.resolve()))
