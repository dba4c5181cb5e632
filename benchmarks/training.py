"""The training targets, each by the real command with no model. Options after `--` go to `swarm train`.

python benchmarks/training.py quick              the quick start, with nothing cached
python benchmarks/training.py bare FILE...       the same training, then scored on these problems at 5 s each
python benchmarks/training.py default FILE...    from the untrained default, on these problems
python benchmarks/training.py methods            every method that needs no model, three seeds
python benchmarks/training.py continual          the same, on problems without induction and then with it

Results go to the folder in TRAINING_OUT, where an interrupted run resumes, or else to a new one.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import EXAMPLES, SWARM

from adapters.adapter import COORDINATION
from adapters.history import History
from swarm.find_adapter import find_adapter

METHODS = "gsqd,gepa,skillopt,mwm,harness2,continual,ace,reharness,meta-harness,scholar,cortex"
FROM_BARE = [EXAMPLES / "training", "--adapter", "bare", "--heartbeats", "1000"]
EVERY_METHOD = [*FROM_BARE, "--method", METHODS]
QUICK = [*FROM_BARE, "--max-rollouts", "240"]
TUNING = ["--heartbeats", "20000", "--max-rollouts", "5000", "--set", "patches=1", "--set", "rounds=4"]
LEARNED = "\n# Learned by training; see CARD.md.\n"
RUNS = {
    "quick": (QUICK, "a gain, in under 120 s"),
    "bare": (QUICK, "+25 points, with the interval above zero"),
    "default": (["problems", "--adapter", "written", *TUNING], "half the effort, or significantly more solved"),
    "methods": (["--compare", *EVERY_METHOD, "--max-rollouts", "400"], "every method beats the start"),
    "continual": (
        ["--continual", "--keep", EXAMPLES / "earlier", *EVERY_METHOD, "--max-rollouts", "260"],
        "gsqd gains on B, loses none on A",
    ),
}


def swarm(folder, *arguments):
    command = [*SWARM, *arguments, "--json"]
    environment = os.environ | {"SWARM_HOME": str(folder / "home")}
    return json.loads(subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def lay_out(files, folder):
    """A numbered folder for each family: the files of one set whose names begin with the same word and tens."""
    families = {}
    for file in sorted(map(Path, files)):
        word = re.match(r"[A-Z][a-z]+(\d+(?=\d))?|[a-z]+(_[a-z]+(_\d)?)?|", file.stem)[0]
        family = folder / f"family-{families.setdefault((file.parent, word), len(families) + 1):02}"
        family.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, family / file.name)


def untrained(folder):
    """`default` without its learned tables, which are the last in their file."""
    shipped = find_adapter("default")
    History(folder).put_in_place(shipped.edited({COORDINATION: shipped.files[COORDINATION].partition(LEARNED)[0]}))


def main(name, *arguments):
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    files, more = [Path(file).resolve() for file in arguments[:cut]], arguments[cut + 1 :]
    options, target = RUNS[name]
    folder = Path(os.environ.get("TRAINING_OUT") or tempfile.mkdtemp(prefix=f"swarm-{name}-")).resolve()
    folder.mkdir(exist_ok=True)
    if name == "default" and not (folder / "written").exists():
        lay_out(files, folder / "problems")
        untrained(folder / "written")
    began = time.monotonic()
    report = swarm(folder, "train", *options, *more, "--out", name)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print((folder / name / ("table.md" if "methods" in report else "CARD.md")).read_text(encoding="utf-8"))
    print(f"{time.monotonic() - began:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU; in {folder}", flush=True)
    if name == "bare":
        limits = ["--timeout", "5", "--workers", "1"]
        print(swarm(folder, "adapter", "eval", f"./{name}", *files, "--against", "bare", *limits)["gain"])
    print(f"Target: {target}")


if __name__ == "__main__":
    main(*sys.argv[1:] or ["quick"])
