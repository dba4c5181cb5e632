"""What the tools add to Lean's own time, how soon a proved lemma is known, and a crowd of scripted agents.

Usage: python benchmarks/agents.py [--codex]. No model is called, so none of this is a solve rate.
"""

import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from timing import SWARM, scratch

from swarm.agents.desk import Desk
from swarm.api import Observer
from swarm.settings import Settings
from swarm.tools.catalogue import TOOLS
from swarm.tools.hosting import open_files
from swarm.tools.loopback import Tokens, serve
from swarm.tools.mcp import mcp_server
from tests.scripted_model import Request, ScriptedModel, call

CALLS = 60
CROWD = 32


async def milliseconds(action: Callable[[int], Awaitable[object]]) -> tuple[float, float]:
    """The medians of a call's time, and of this process's CPU time in it."""
    walls, cpus = [], []
    for number in range(CALLS):
        wall, cpu = time.perf_counter(), time.process_time()
        await action(number)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return 1000 * statistics.median(walls), 1000 * statistics.median(cpus)


async def tool_calls(folder: Path) -> None:
    """Each call proves a fresh goal, so that nothing is answered from memory."""
    path = folder / "Sums.lean"
    path.write_text("".join(f"theorem t{n} (a b : Nat) : a + b < b + a + {n + 1} := sorry\n" for n in range(2 * CALLS)))
    settings = Settings(symbolic=False, use_library=False)
    async with open_files(str(path), settings, Observer(), anyio.Event()) as (team, [file]):
        # The final check of a finished hole is timed by verify_speed.py.
        file.save = lambda **_: anyio.lowlevel.checkpoint()
        holes, document = file.frontier.holes, file.frontier.board.document
        ann, bob = Desk(team, "ann", TOOLS), Desk(team, "bob", TOOLS)
        lean = await milliseconds(lambda n: document.run(holes[n].goal, "omega"))
        direct = await milliseconds(lambda n: ann.call("check", {"code": "omega", "goal": holes[n].id}))
        tokens = Tokens[bool]()
        app = mcp_server(ann.schemas, lambda request: ann).streamable_http_app(json_response=True)
        with tokens.issued(True) as token:
            async with (
                serve(app, tokens) as url,
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
                Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
            ):
                remote = await milliseconds(
                    lambda n: client.call_tool("check", {"code": "omega", "goal": holes[CALLS + n].id})
                )
        assert team.is_done
        print(f"Lean's own time for the proof: {lean[0]:.1f} ms")
        for way, (wall, cpu) in ("in process", direct), ("over MCP, client included", remote):
            print(
                f"`check` {way} adds {wall - lean[0]:.1f} ms (target: under 10), {cpu - lean[1]:.1f} ms of it Python's"
            )
        heard = 0
        for number in range(20):
            await ann.call("check", {"code": f"theorem news{number} : {number} = {number} := rfl"})
            heard += f"news{number} " in (await bob.call("commit", {"subgoal": "wait"})).text
        print(f"Proved lemmas in another agent's next reply: {heard} of 20 (target: all)")


def crowd(folder: Path, options: list[str]) -> None:
    """Nobody proves a lemma until all the agents are in a call at once."""
    claims = [f"∀ n : Nat, n < n + {number + 1}" for number in range(CROWD)]
    statement = f"theorem all : {' ∧ '.join(f'({claim})' for claim in claims)}"
    lemmas = [f"theorem part{number} : {claim} := sorry" for number, claim in enumerate(claims)]
    sketch = "\n".join([*lemmas, f"{statement} := ⟨{', '.join(f'part{number}' for number in range(CROWD))}⟩"])
    (folder / "Crowd.lean").write_text(f"{statement} := sorry\n")
    everyone, answered, waits = threading.Barrier(CROWD), {}, []
    steps: dict[str, list[object]] = {}

    def script(request: Request) -> object:
        name = re.findall(r"You are (agent-\d+),", request.text)[0]
        if name in answered:
            waits.append(time.monotonic() - answered[name])
        work = [None, call("goals"), call("say", text="mine"), call("check", code="intro n; omega")]
        left = steps.setdefault(name, [call("check", code=sketch), *work] if name == "agent-1" else work)
        if left and left[0] is None:
            everyone.wait(300)
            left.pop(0)
        answered[name] = time.monotonic()
        return left.pop(0) if left else "Resting."

    with ScriptedModel(script) as server:
        command = [*SWARM, "prove", "Crowd.lean", "--model", "scripted", "--base-url", server.url]
        command += ["--agents", str(CROWD), "--no-symbolic", "--no-library", "--no-tui", "--max-tokens", "10000000"]
        started = time.monotonic()
        done = subprocess.run([*command, "--timeout", "400", *options], cwd=folder, capture_output=True, text=True)
    outcome = "proved the goal" if done.returncode == 0 else f"FAILED ({done.stderr[-300:]})"
    print(
        f"{len(steps)} agents {outcome} in {time.monotonic() - started:.1f} s and {len(server.requests)} model calls; "
        f"the longest wait between two calls was {max(waits):.2f} s (target: {CROWD} agents and no stall)"
    )


if __name__ == "__main__":
    with scratch() as folder:
        os.environ["OPENAI_API_KEY"] = "none"
        anyio.run(tool_calls, folder)
        crowd(folder, sys.argv[1:])
