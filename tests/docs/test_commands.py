"""Every command that the manual shows must parse, and those that need no model, cluster or terminal must work."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from swarm.cli import app

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/Reverse.lean"
# Only a command with no other options is run, so that none can reach for another machine.
OFFLINE = {"--theorem", "--diff", "--list", "--repair", "--timeout", "--format", "--unused-days", "--checkout", "-o"}


def shown(page):
    """The arguments of each `swarm` command, without the optional ones."""
    blocks = re.findall(r"^```(?:sh)?\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    lines = (line for block in blocks for line in block.replace("\\\n", "").splitlines() if line.startswith("swarm "))
    return [[word for word in shlex.split(line, comments=True)[1:] if not word.startswith("[")] for line in lines]


def can_run(arguments):
    return arguments[0] != "watch" and OFFLINE.issuperset(word for word in arguments if word.startswith("-"))


def shell(command, folder):
    path = f'PATH="{Path(sys.executable).parent}:$PATH"'
    return subprocess.run(["bash", "-c", f"{path}; {command}"], cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("page", sorted({*ROOT.glob("docs/*.md")} - {ROOT / "docs/commands.md"}), ids=lambda p: p.name)
def test_every_command_parses(page):
    for arguments in shown(page):
        if arguments[0].startswith("--"):  # parsing it would act on it
            assert any(arguments[0] in option.opts for option in typer.main.get_command(app).params)
            continue
        command = typer.main.get_command(app)
        while hasattr(command, "list_commands"):
            command = command.commands[arguments.pop(0)]
        assert command.make_context("swarm", arguments).args == []


def test_the_commands_work_one_after_another(swarm, tmp_path):
    ran = 0
    for page in ("proving", "repair", "watching", "library"):
        for arguments in filter(can_run, shown(ROOT / f"docs/{page}.md")):
            shutil.copy(EXAMPLE, tmp_path / "Theorem.lean")
            done = swarm(*arguments)
            assert done.returncode == 0, (arguments, done.stdout, done.stderr)
            ran += 1
    assert ran >= 18


def test_the_ci_job_passes_a_proof_and_fails_a_changed_statement_or_a_moved_file(tmp_path):
    [step] = re.findall(r"run: (git diff .*)", (ROOT / "examples/verify-workflow.yml").read_text())
    assert step in (ROOT / "docs/projects.md").read_text(encoding="utf-8")
    path = tmp_path / "My Theorem.lean"
    path.write_text("theorem t : 1 + 1 = 2 := sorry\n")
    commit = "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm first"
    assert shell(f"{commit} && git update-ref refs/remotes/origin/main HEAD", tmp_path).returncode == 0
    path.write_text("theorem t : 1 + 1 = 2 := rfl\n")
    assert shell(step, tmp_path).returncode == 0
    path.write_text("theorem t : 2 = 2 := rfl\n")
    assert shell(step, tmp_path).returncode != 0
    assert shell("git checkout -q . && git mv My*.lean Moved.lean", tmp_path).returncode == 0
    assert shell(step, tmp_path).returncode != 0


def test_the_shell_completes_options(tmp_path):
    done = shell("_SWARM_COMPLETE=complete_bash COMP_WORDS='swarm prove --ra' COMP_CWORD=2 swarm", tmp_path)
    assert done.stdout.split() == ["--ray"]


def test_the_reference_is_up_to_date():
    made = runpy.run_path(ROOT / "docs/commands.py")["reference"]()
    assert made == (ROOT / "docs/commands.md").read_text(encoding="utf-8"), "run `python docs/commands.py`"
