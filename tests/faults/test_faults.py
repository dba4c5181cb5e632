import json
import random
import subprocess
import sys

import psutil
import pytest

from lean_project import confine, process, server
from lemma_store import events
from lemma_store.library import Library
from swarm import board
from swarm.api import Observer, prove
from swarm.settings import Settings
from tests.faults.trial import FAULTS, Trial, undisturbed_seconds


@pytest.fixture(scope="module")
def seconds(tmp_path_factory, toolchain):
    return undisturbed_seconds(tmp_path_factory.mktemp("undisturbed"), toolchain)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_a_random_moment_breaks_no_promise(fault, seconds, tmp_path, toolchain):
    rng = random.Random(fault)
    assert Trial(tmp_path, toolchain).run(fault, rng.uniform(0.3, 0.9) * seconds, rng) == []


UNRULY = """\
import Lean.Elab.Tactic.Basic
elab "{0}" : tactic => do {1}
theorem goal (n : Nat) : n ≤ n + 1 := by sorry
"""
MISDEEDS = {
    "hang": "IO.sleep 600000",
    "overflow": """
  IO.println (((← IO.monoMsNow) % 2 + 1000000).fold (fun i _ name => name.num i) Lean.Name.anonymous).getNumParts""",
    "hog": """
  let bytes ← IO.mkRef (Array.replicate ((← IO.monoMsNow) % 2 + 60000000) 0)
  IO.sleep 600000
  IO.println (← bytes.get).size""",
}


@pytest.mark.parametrize(("tactic", "cause"), [("hang", ""), ("overflow", "overflow"), ("hog", "memory")])
def test_an_unruly_tactic_does_not_keep_the_next_from_its_proof(tactic, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "MEMORY_SHARE", 400 * 2**20 / psutil.virtual_memory().total)
    monkeypatch.setattr(confine, "THREAD_STACK_KB", 8192)
    monkeypatch.setattr(server, "GRACE_SECONDS", 0.5)
    monkeypatch.setattr(board, "BASE_SECONDS", 60 if cause else 4)
    skill = tmp_path / "adapter" / "skills" / "unruly"
    skill.mkdir(parents=True)
    (tmp_path / "adapter" / "adapter.toml").write_text('format = 1\nname = "unruly"\ndescription = "x"')
    (skill / "SKILL.md").write_text("---\nname: unruly\ndescription: x\n---\n")
    step = '[[steps]]\nname = "{0}"\ntactic = "{0}"\ncost = {1}\n'
    (skill / "steps.toml").write_text(step.format(tactic, -5) + step.format("omega", 0))
    text = UNRULY.format(tactic, MISDEEDS[tactic])
    (file := tmp_path / "File.lean").write_text(text, encoding="utf-8")
    heard = []
    result = prove(
        file, Settings(adapter=str(tmp_path / "adapter"), workers=1, timeout=300), Observer(on_event=heard.append)
    )
    first = next(event for event in heard if isinstance(event, events.Attempted))
    assert (first.tactic, first.outcome) == (tactic, "lost" if cause else "timeout")
    assert cause in first.error.lower()
    assert result.exit_status == 0
    assert file.read_text(encoding="utf-8") == text.replace("sorry", "omega")


EASY = "theorem easy{0} (n : Nat) : n ≤ n + {0} := by sorry\n"
FILLING_DISK = """
import resource, sys, msgspec
from lemma_store import events
from swarm.api import Observer, prove

def fill_up(event):
    if isinstance(event, events.FileOpened):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)

result = prove(sys.argv[1], observer=Observer(lambda line: print(line, file=sys.stderr), on_event=fill_up))
print(msgspec.json.encode(result.files[0]).decode())
sys.exit(result.exit_status)
"""


@pytest.mark.parametrize(("room", "status"), [(1000, 0), (10, 3)])
def test_a_disk_that_fills_up_loses_no_proof_and_tears_no_file(tmp_path, room, status):
    (file := tmp_path / "File.lean").write_text(EASY.format(1), encoding="utf-8")
    run = subprocess.run([sys.executable, "-B", "-c", FILLING_DISK, file, str(room)], capture_output=True, text=True)
    assert run.returncode == status, run.stderr
    assert "going on without it" in run.stderr
    proof = json.loads(run.stdout)["goals"][0]["proof"]
    assert file.read_text(encoding="utf-8") == EASY.format(1).replace("sorry", "sorry" if status else proof)
    assert [*tmp_path.iterdir()] == [file]


def test_four_runs_share_one_new_library(tmp_path, private_home):
    runs = []
    for number in range(1, 5):
        (file := tmp_path / f"File{number}.lean").write_text(EASY.format(number) + EASY.format(9), encoding="utf-8")
        runs.append(subprocess.Popen([sys.executable, "-m", "swarm", "prove", file], stdout=subprocess.DEVNULL))
    assert [run.wait() for run in runs] == [0] * 4
    with Library(private_home / "library.db") as library:
        names = {row["name"] for row in library.database.execute("SELECT name FROM lemmas")}
    assert names == {"easy1", "easy2", "easy3", "easy4", "easy9"}
