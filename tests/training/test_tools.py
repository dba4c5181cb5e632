import socket

import pytest

from adapters.adapter import Tool
from adapters.tools import ToolFailed
from lean_project.confine import gaps
from swarm.training import confined_tools
from swarm.training.confined_tools import ConfinedTools

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(gaps(), reason="this system cannot confine a tool, so none runs")]


async def run(program, text=""):
    return await ConfinedTools().run(Tool("", name="t", program=program), text)


async def test_a_tool_computes_with_the_standard_library_and_is_tested_by_its_example():
    program = "from decimal import Decimal\nprint(sum(map(Decimal, input().split())), '€')"
    await ConfinedTools().test(Tool("", "0.1 0.2", "0.3 €", program=program))
    with pytest.raises(ToolFailed, match="fails its own example"):
        await ConfinedTools().test(Tool("", "0.1 0.2", "4", program=program))


async def test_a_tool_has_no_files_no_network_and_no_environment(tmp_path, monkeypatch):
    (mine := tmp_path / "mine.txt").write_text("private")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    assert "sk-test" not in await run("import os; print(os.environ)")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        for program in (f"open({str(mine)!r}).read()", f"open({str(mine)!r}, 'w')", connect):
            with pytest.raises(ToolFailed, match=r"PermissionError|OSError"):
                await run(program)
    assert mine.read_text() == "private"


async def test_a_tool_is_stopped_at_its_limits(monkeypatch):
    with pytest.raises(ToolFailed, match="too large"):
        await run("while True: print('x' * 9999)")
    monkeypatch.setattr(confined_tools, "SECONDS", 0.3)
    with pytest.raises(ToolFailed, match="ran for over"):
        await run("import time; time.sleep(60)")
