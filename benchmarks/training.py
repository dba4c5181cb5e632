"""The training targets, each by the real command with no model.

python benchmarks/training.py quick            the quick start, under two minutes
python benchmarks/training.py bare PATH...     30 minutes from `bare`
python benchmarks/training.py default PATH...  30 minutes from `default`
python benchmarks/training.py methods PATH...  every method, three seeds (hours)
python benchmarks/training.py continual PATH...
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples/training"
FIVE_SECONDS = "16000"  # of Lean's work, in heartbeats
EQUAL_BUDGET = ["--adapter", "bare", "--heartbeats", "2000", "--max-rollouts", "400"]
RUNS = {
    "quick": (["--adapter", "bare", "--heartbeats", "1000", "--max-rollouts", "240"], "a gain, in under 120 s"),
    "bare": (["--adapter", "bare", "--heartbeats", FIVE_SECONDS], "+25 points, with the interval above zero"),
    "default": (
        ["--adapter", "default", "--heartbeats", FIVE_SECONDS],
        "half the effort, or significantly more solved",
    ),
    "methods": (["--compare", *EQUAL_BUDGET], "every method beats the start"),
    "continual": (["--continual", *EQUAL_BUDGET], "gsqd gains on B and loses nothing on A"),
}


def main(name, *paths):
    options, target = RUNS[name]
    out, began = Path(tempfile.mkdtemp(prefix=f"swarm-{name}-")), time.monotonic()
    command = [sys.executable, "-m", "swarm", "train", *(paths or [EXAMPLES]), *options, "--out", out, "--json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print((out / ("table.md" if "methods" in report else "CARD.md")).read_text(encoding="utf-8"))
    print(f"{time.monotonic() - began:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU; results in {out}")
    print(f"Target: {target}")


if __name__ == "__main__":
    main(*sys.argv[1:] or ["quick"])
