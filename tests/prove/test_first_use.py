"""What the command says to someone who has not read the manual."""

import os
from importlib.metadata import version

import anyio
import pytest

from swarm.cli.proving import Presentation, present
from swarm.results import FileResult, GoalResult, RunResult
from swarm.selection import find_targets

PROVED = GoalResult(name="easy", line=1, status="proved", proof="omega")


def shown(result, capfd, **presentation):
    async def work(observer, stop):
        return result

    present(work, Presentation(tui=False, **presentation))
    return capfd.readouterr()


def test_the_version_is_printed(swarm):
    assert swarm("--version").stdout == f"swarm {version('swarm-prover')}\n"


def test_short_help_describes_each_command_in_full(swarm):
    commands = swarm("-h").stdout.partition("Commands:")[2]
    assert "prove" in commands and "..." not in commands


@pytest.mark.parametrize("place", ["File.lean:12", "File.lean:12:8", "File.lean:12:8:"])
def test_a_place_can_be_pasted_from_leans_message(tmp_path, place):
    (tmp_path / "File.lean").touch()
    [target] = anyio.run(find_targets, [tmp_path / place], print)
    assert (target.path.name, set(target.lines)) == ("File.lean", {12})


def test_a_mistyped_path_leaves_no_run_and_idle_options_are_named(swarm):
    done = swarm("prove", "Typo.lean", "--agents", 3, "--no-symbolic")
    assert done.returncode == 2 and "Typo.lean: no such file" in done.stderr
    assert "--agents will do nothing" in done.stderr and "only you can prove" in done.stderr
    assert "No runs yet" in swarm("runs").stdout


def test_a_report_is_not_written_under_another_formats_name(swarm, tmp_path):
    done = swarm("report", "-o", "run.pdf")
    assert done.returncode == 2 and "cannot be .pdf" in done.stderr and not (tmp_path / "run.pdf").exists()


def test_a_name_that_the_locale_cannot_spell_gets_advice(swarm, tmp_path):
    (tmp_path / "swarm.toml").write_text('library = "é.db"\n', encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = swarm("prove", ".", env=os.environ | ascii_only)
    assert done.returncode == 3 and "LC_ALL=C.UTF-8" in done.stderr and "Traceback" not in done.stderr


def test_files_that_were_searched_at_once_are_not_timed_twice(capfd):
    files = [FileResult(path=name, seconds=5000, goals=[PROVED]) for name in "AB"]
    assert "10000" not in shown(RunResult(run="r", files=files), capfd).out


def test_beside_a_patch_the_proofs_are_not_repeated(capfd):
    file = FileResult(path="A", seconds=1, goals=[PROVED], diff="+  omega\n")
    out, err = shown(RunResult(run="r", files=[file]), capfd, diff=True)
    assert out == "+  omega\n" and "proved easy" in err and "omega" not in err


def test_the_next_command_is_named_after_a_stop_or_an_error(capfd):
    assert "swarm resume r1" in shown(RunResult(run="r1", files=[], stopped=True), capfd).err
    broken = RunResult(run="r", files=[FileResult(path="A", seconds=1, errors=["A:1:0: error: unsolved goals"])])
    assert "--repair" in shown(broken, capfd).err
    assert "--repair" not in shown(broken, capfd, is_repair=True).err
    edited = RunResult(run="r", files=[FileResult(path="A", seconds=1, errors=["A changed during the run"])])
    assert "--repair" not in shown(edited, capfd).err


def test_a_refused_training_leaves_no_run(swarm, private_home):
    assert swarm("train", "Typo.lean", "--out", "mine", "--method", "typo").returncode == 2
    assert not list(private_home.glob("runs/*"))


def test_a_training_with_too_few_tasks_for_the_gate_says_so_at_once(swarm, tmp_path):
    (tmp_path / "Few.lean").write_text("".join(f"theorem t{n} : {n} = {n} := sorry\n" for n in range(4)))
    done = swarm("train", "Few.lean", "--out", "mine", "--adapter", "bare", "--max-rollouts", 0, "--workers", 1)
    assert "--gate positive" in done.stderr and len(list(tmp_path.glob("mine/adapter.toml"))) == 1
