import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.processes import wait_until_gone

EASY = "theorem easy (a b : Nat) : a + b = b + a := by\n  sorry\n"
# True, and far beyond any search.
HARD = """\
def step (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1
def steps : Nat → Nat → Nat
  | 0, n => n
  | k + 1, n => steps k (step n)
theorem hard (n : Nat) : ∃ k, steps k (n + 1) = 1 := by
  sorry
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "File.lean"
    path.write_text(EASY, encoding="utf-8")
    return path


def goals(done):
    return [(goal["name"], goal["line"], goal["status"]) for goal in json.loads(done.stdout)["files"][0]["goals"]]


def test_a_proof_is_written_in_place_and_compiles(swarm, file, plain_lean):
    done = swarm("prove", file, "--json")
    assert (done.returncode, goals(done)) == (0, [("easy", 2, "proved")])
    assert file.read_text().startswith(EASY.removesuffix("sorry\n")) and "sorry" not in file.read_text()
    assert plain_lean(file).stdout == ""


def test_diff_writes_nothing_and_prints_a_patch_that_applies(swarm, file, tmp_path):
    file.write_text(EASY.rstrip())
    patch = swarm("prove", file.name, "--diff").stdout
    assert file.read_text() == EASY.rstrip()
    subprocess.run(["git", "apply", "-p0", "-"], input=patch, text=True, cwd=tmp_path, check=True)
    assert "sorry" not in file.read_text() and not file.read_text().endswith("\n")


def test_output_goes_elsewhere_even_from_a_read_only_file(swarm, file, tmp_path):
    file.chmod(0o444)
    assert swarm("prove", file, "--output", "Out.lean").returncode == 0
    assert file.read_text() == EASY and "sorry" not in (tmp_path / "Out.lean").read_text()


@pytest.mark.parametrize("selection", [["File.lean", "--theorem", "second"], ["File.lean:3"]])
def test_one_theorem_can_be_chosen(swarm, file, selection):
    file.write_text(EASY + "theorem Named.second (n : Nat) : n ≤ n + 1 := sorry\n", encoding="utf-8")
    done = swarm("prove", *selection, "--json")
    assert (done.returncode, goals(done)) == (0, [("Named.second", 3, "proved")])
    assert file.read_text(encoding="utf-8").startswith(EASY)


def test_list_shows_the_goals_and_proves_nothing(swarm, file):
    done = swarm("prove", file, "--list")
    assert done.returncode == 0 and "File.lean:2 easy" in done.stdout and "⊢ a + b = b + a" in done.stdout
    assert file.read_text() == EASY


def test_bench_edits_nothing_and_keeps_no_lemma(swarm, file, private_home):
    assert goals(swarm("bench", file.parent, "--json")) == [("easy", 2, "proved")]
    assert file.read_text() == EASY and not (private_home / "library.db").exists()


def test_a_file_without_holes_says_so(swarm, file):
    file.write_text("def one := 1 -- sorry\n")
    done = swarm("prove", file)
    assert done.returncode == 0 and "nothing to prove" in done.stdout


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("Missing.lean", None, "no such file"),
        ("Empty.lean", b" \n", "empty"),
        ("Latin.lean", b"-- ok\n-- caf\xe9\n", "Latin.lean:2: not UTF-8"),
        ("Wide.lean", EASY.encode("utf-16-le"), "UTF-16"),
        ("notes.txt", EASY.encode(), "not a Lean file"),
        ("Python.lean", b"print('sorry')\n", "Python.lean:1:0: error"),
        ("Import.lean", b"import Nowhere\n" + EASY.encode(), "unknown module prefix 'Nowhere'"),
        ("Broken.lean", b"theorem t (n : Nat) : n.nonsense = 1 := by sorry\n", "Broken.lean:1:24: error"),
        ("ReadOnly.lean", EASY.encode(), "read-only"),
    ],
)
def test_bad_input_gets_one_message_and_an_untouched_file(swarm, tmp_path, name, content, cause):
    path = tmp_path / name
    if content is not None:
        path.write_bytes(content)
        path.chmod(0o444 if cause == "read-only" else 0o644)
    done = swarm("prove", name)
    assert done.returncode == 2 and cause in done.stderr
    assert done.stderr.count("swarm: ") == 1 and "Traceback" not in done.stderr
    assert content is None or path.read_bytes() == content


def test_an_unknown_theorem_is_bad_input(swarm, file):
    done = swarm("prove", file, "--theorem", "absent")
    assert done.returncode == 2 and "absent" in done.stderr


def test_ctrl_c_keeps_what_is_proved_and_leaves_no_process(file):
    file.write_text(EASY + HARD, encoding="utf-8")
    command = [sys.executable, "-m", "swarm", "prove", file, "--json", "--timeout", "500"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert any("easy" in line for line in process.stderr)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate()[0])
    assert process.returncode == 1 and [goal["status"] for goal in report["files"][0]["goals"]] == ["proved", "open"]
    assert file.read_text(encoding="utf-8").count("sorry") == 1
    assert children and not wait_until_gone(children)
