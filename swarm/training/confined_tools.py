"""Runs an adapter's tools with no network, none of the user's files, and limits on time, memory and output."""

import sys
import tempfile
from pathlib import Path

import anyio

from adapters.adapter import Tool
from adapters.tools import ToolFailed, ToolRunner
from lean_project import child
from lean_project.confine import confined, gaps

SECONDS, MEMORY_KB, FILE_BLOCKS, MAX_CHARACTERS = 10, 1024 * 1024, 2048, 20_000
_LIMITED = f'ulimit -v {MEMORY_KB}; ulimit -f {FILE_BLOCKS}; exec "$0" -I -S -X utf8 run.py <input'


class ConfinedTools(ToolRunner):
    async def run(self, tool: Tool, text: str) -> str:
        if open_ways := gaps():
            raise ToolFailed(f"the tool {tool.name} was not run: on this system it could {' and '.join(open_ways)}")
        python = Path(sys.executable).resolve()
        with tempfile.TemporaryDirectory(prefix="swarm-tool-", ignore_cleanup_errors=True) as folder:
            scratch = Path(folder)
            (scratch / "run.py").write_text(tool.program, encoding="utf-8")
            (scratch / "input").write_text(text, encoding="utf-8")
            launcher = confined((python, Path(sys.base_prefix, "lib")), scratch)
            with anyio.move_on_after(SECONDS):
                done = await child.run(["/bin/sh", "-c", _LIMITED, python], cwd=scratch, env={}, launcher=launcher)
                if done.status:
                    raise ToolFailed(f"the tool {tool.name} failed: {done.stderr.strip()[-500:]}")
                return done.stdout[:MAX_CHARACTERS]
        raise ToolFailed(f"the tool {tool.name} ran for over {SECONDS} s")
