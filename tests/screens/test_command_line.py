import os
from pathlib import Path

from docs import commands
from tests.screens import stories


def test_the_reference_of_commands_is_current():
    written = Path(commands.__file__).with_suffix(".md").read_text(encoding="utf-8")
    assert written == commands.reference(), "run `python docs/commands.py`"


def test_the_shell_completes_commands_and_runs(swarm, folder):
    def complete(line):
        words = {"_SWARM_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return swarm(env=os.environ | words).stdout.split()

    run = stories.search(folder).journal.run
    assert complete("swarm wat") == ["watch"]
    assert complete("swarm report 2027") == [run]
