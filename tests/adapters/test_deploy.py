import json
import subprocess
import sys
import tomllib

import pytest
from codex_cli_bin import bundled_codex_path
from hypothesis import given
from hypothesis import strategies as st

from adapters.deploy import deploy, undo
from adapters.edits import Edit, apply, skill, write
from adapters.errors import AdapterError
from adapters.simulated import blank_adapter
from tests.scripted_model import ScriptedModel

ADAPTER = apply(
    blank_adapter(),
    [write("", "ADAPTER.md", "Prefer induction."), Edit("", skill("two-steps", "For: goals on pairs", "Go by twos."))],
)
SERVER = """from mcp.server.mcpserver import MCPServer
server = MCPServer("swarm")
server.tool(name="check", description="Checks a proof.")(lambda: "ok")
server.run()
"""


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@given(st.none() | st.binary(max_size=30) | st.sampled_from([b"mine\r\n", b"mine\r", b"\n\n", b"\xef\xbb\xbfmine"]))
def test_deploying_twice_and_undoing_leaves_every_byte_as_it_was(tmp_path_factory, mine):
    workspace = tmp_path_factory.mktemp("workspace")
    if mine is not None:
        (workspace / "AGENTS.md").write_bytes(mine)
    before = snapshot(workspace)
    deploy(ADAPTER, workspace, ["swarm"])
    deploy(blank_adapter(), workspace, ["swarm"])
    assert not (workspace / ".codex/skills").exists() and b"induction" not in (workspace / "AGENTS.md").read_bytes()
    undo(workspace)
    assert snapshot(workspace) == before


def test_text_that_the_user_adds_after_the_block_and_their_settings_are_kept(tmp_path):
    (tmp_path / ".codex").mkdir()
    (config := tmp_path / ".codex/config.toml").write_text('model = "mine"')
    (agents := tmp_path / "AGENTS.md").write_text("above\n")
    deploy(ADAPTER, tmp_path, ["swarm", 'a "quoted" folder'])
    assert tomllib.loads(config.read_text())["mcp_servers"]["swarm"]["args"] == ['a "quoted" folder']
    agents.write_text(agents.read_text() + "below\n")
    undo(tmp_path)
    assert (agents.read_text(), config.read_text()) == ("above\nbelow\n", 'model = "mine"')


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("work/AGENTS.md", "x" * 32_700, "would cut"),
        ("AGENTS.md", "x" * 32_700, "would cut"),
        ("work/AGENTS.override.md", "", "instead of AGENTS.md"),
        ("work/AGENTS.md", "<!-- swarm: end -->", "damaged"),
        ("work/.codex/skills/two-steps/SKILL.md", "mine", "your own"),
        ("work/.codex/config.toml", '[mcp_servers.swarm]\ncommand = "mine"', "not valid TOML"),
        ("work/.codex/swarm.json", '{"format": 1, "files": {"../x": ""}, "created": []}', "out of the workspace"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refused_deployment_writes_nothing(tmp_path, path, text, cause):
    for folder in (".git", "work", f"{path}/.."):
        (tmp_path / folder).resolve().mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(text)
    before = snapshot(tmp_path)
    with pytest.raises(AdapterError, match=cause):
        deploy(ADAPTER, tmp_path / "work", ["swarm"])
    assert snapshot(tmp_path) == before


def test_stock_codex_reads_the_instructions_to_their_end_and_finds_the_skill_and_the_tools(tmp_path):
    home, workspace = tmp_path / "home", tmp_path / "work"
    home.mkdir()
    workspace.mkdir()
    server = [sys.executable, "-c", SERVER]
    (workspace / "AGENTS.md").write_text("My own rule.")
    deploy(ADAPTER, workspace, server)
    room = 32_768 - (workspace / "AGENTS.md").stat().st_size
    deploy(apply(ADAPTER, [write("", "ADAPTER.md", "x" * room + ADAPTER.instructions)]), workspace, server)
    with ScriptedModel(["Done."]) as model:
        (home / "config.toml").write_text(f"""
            model = "mock"
            model_provider = "mock"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false, unbounded_connection_retries = false }}
            model_providers.mock = {{ name = "mock", base_url = "{model.url}", stream_max_retries = 0 }}
            mcp_servers.swarm = {{ command = "replaced by the workspace's", required = true }}
            projects."{workspace}".trust_level = "trusted"
        """)
        command = [bundled_codex_path(), "exec", "--skip-git-repo-check", "Begin."]
        environment = {"CODEX_HOME": str(home), "HOME": str(home)}
        subprocess.run(command, cwd=workspace, env=environment, stdin=subprocess.DEVNULL, check=False, timeout=60)
    sent = json.dumps(model.requests[0].body)
    for text in ("My own rule.", "Prefer induction.", "<!-- swarm: end -->", "For: goals on pairs", "Checks a proof."):
        assert text in sent
