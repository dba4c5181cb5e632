import subprocess
import sys
from pathlib import Path

from benchmarks.__main__ import FOLDER, parts

TOOLS = {"__main__", "fit_premises"}


def benchmarks(*arguments):
    command = [sys.executable, "-m", "benchmarks", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")


def test_every_benchmark_is_a_part():
    scripts = {path.stem for path in FOLDER.glob("*.py") if '== "__main__"' in path.read_text(encoding="utf-8")}
    assert scripts - TOOLS == {part.script or name for name, part in parts().items()}, "see benchmarks/parts.toml"


def test_a_part_that_lacks_its_input_is_named_and_an_unknown_one_refused():
    assert "attempts was left out: give --problems and --repl" in benchmarks("attempts").stdout
    assert benchmarks("nothing").returncode == 2
