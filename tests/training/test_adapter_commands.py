import json
import tomllib

import anyio
import pytest

from adapters.adapter import Adapter
from adapters.report import Settings
from adapters.simulated import NoiseTeacher, World, blank_adapter, effect, simulated_tasks
from adapters.splits import split
from adapters.trainer import Trainer


@pytest.fixture
def trained(tmp_path):
    trainer = Trainer(World().domain, NoiseTeacher(effect("good", 0.4)))
    settings = Settings(options={"rounds": "1", "patches": "2"})
    anyio.run(trainer.train, blank_adapter(), split(simulated_tasks(160), 0), settings, tmp_path / "mine")
    return tmp_path / "mine"


def test_list_log_and_diff_show_what_training_did(swarm, trained):
    assert {"bare", "default", "./mine"} <= {line.split()[0] for line in swarm("adapter", "list").stdout.splitlines()}
    log = swarm("adapter", "log", "mine").stdout
    assert "* v2 (from v1) good" in log and "accepted: better on" in log and "dropped: no gain" in log
    assert "+strength +0.4" in swarm("adapter", "diff", "mine").stdout
    assert "-strength +0.4" in swarm("adapter", "diff", "mine@3", "mine@1").stdout


def test_a_rollback_loses_nothing_not_even_a_hand_edit(swarm, trained):
    best, card = Adapter.load(trained), (trained / "CARD.md").read_text()
    assert swarm("adapter", "rollback", "mine").stdout == "mine is now v1\n"
    assert Adapter.load(trained) == blank_adapter() and not (trained / "CARD.md").exists()
    (trained / "ADAPTER.md").write_text("My own words.")
    swarm("adapter", "rollback", "mine", "2")
    assert Adapter.load(trained) == best and (trained / "CARD.md").read_text() == card
    edited = json.loads(swarm("adapter", "log", "mine", "--json").stdout)["versions"][-1]
    assert "+My own words." in swarm("adapter", "diff", f"mine@{edited['number']}").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rollback", "bare"], "no earlier version"),
        (["rollback", "mine", "99"], "has no version 99"),
        (["log", "absent"], "no adapter `absent`"),
        (["deploy", "--undo"], "nothing is deployed"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(swarm, trained, arguments, cause):
    done = swarm("adapter", *arguments)
    assert done.returncode == 2 and cause in done.stderr and done.stderr.count("\n") == 1


def test_deploy_points_codex_at_a_copy_of_the_adapter_and_is_undone(swarm, trained, tmp_path):
    (work := tmp_path / "work").mkdir()
    assert swarm("adapter", "deploy", "mine", "work").returncode == 0
    arguments = tomllib.loads((work / ".codex/config.toml").read_text())["mcp_servers"]["swarm"]["args"]
    assert Adapter.load(arguments[-1]) == Adapter.load(trained)
    assert swarm("adapter", "deploy", "--undo", "work").returncode == 0
    assert not list(work.iterdir())
