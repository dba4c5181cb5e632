"""Reruns the benchmarks. Each prints its figures beside its peer's and its target.

    python -m benchmarks --list
    python -m benchmarks --quick                 smaller inputs and fewer repeats
    python -m benchmarks crowd keys              only these parts
    python -m benchmarks --problems FOLDER --batteries FOLDER --repl PROGRAM

A part that needs an input which was not given is left out, and named at the end.
"""

import argparse
import os
import shlex
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

FOLDER = Path(__file__).parent
INPUTS = {
    "problems": "a folder of problem sets: isaplanner, clam, tip2015, verina, minif2f and false",
    "batteries": "a built checkout of Batteries",
    "repl": "the program of the community REPL",
}


class Part(msgspec.Struct, forbid_unknown_fields=True):
    about: str
    script: str = ""  # by default, the part's name
    full: str = ""  # its arguments, where {name} is an input and * a pattern of files
    quick: str | None = None  # None if it has no quick form


def parts():
    return msgspec.toml.decode((FOLDER / "parts.toml").read_bytes(), type=dict[str, Part])


def command_of(name, part, inputs, quick):
    """The command, or else why there is none."""
    template = part.quick if quick else part.full
    if template is None:
        return "it has no quick form"
    if missing := {field for _, field, _, _ in string.Formatter().parse(template) if field and not inputs[field]}:
        return "give " + " and ".join(f"--{field}" for field in sorted(missing))
    command = [sys.executable, str(FOLDER / f"{part.script or name}.py")]
    for word in shlex.split(template):
        filled = Path(word.format(**inputs))
        command += map(str, sorted(filled.parent.glob(filled.name))) if "*" in word else [word.format(**inputs)]
    return command


def main():
    known = parts()
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all")
    parser.add_argument("--list", action="store_true", help="show the parts and stop")
    parser.add_argument("--quick", action="store_true", help="smaller inputs and fewer repeats")
    for name, meaning in INPUTS.items():
        parser.add_argument(f"--{name}", type=lambda text: Path(text).absolute(), help=meaning)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(known):
        parser.error(f"there is no part called {min(unknown)}; --list shows them")
    if given.list:
        print("\n".join(f"{name:20}{part.about}" for name, part in known.items()))
        return 0
    inputs = {name: getattr(given, name) for name in INPUTS} | {
        "lean": lean_sources(),
        "scratch": tempfile.gettempdir(),
    }
    environment = {**os.environ, "PYTHONPATH": str(FOLDER.parent), "PYTHONUNBUFFERED": "1"}
    notes, status = [], 0
    for name in given.parts or known:
        command = command_of(name, known[name], inputs, given.quick)
        if isinstance(command, str):
            notes.append(f"{name} was left out: {command}")
            continue
        print(f"\n== {name}: {known[name].about} (load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores)", flush=True)
        began = time.monotonic()
        if subprocess.run(command, cwd=FOLDER.parent, env=environment).returncode:
            notes.append(f"{name} FAILED")
            status = 1
        print(f"({time.monotonic() - began:.0f} s)", flush=True)
    print("", *notes, sep="\n")
    return status


def lean_sources():
    from benchmarks.timing import toolchain

    return toolchain().prefix / "src" / "lean"


if __name__ == "__main__":
    sys.exit(main())
