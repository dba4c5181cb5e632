"""Stored answers, against the real Lean."""

from contextlib import asynccontextmanager

import pytest

from lean_project.lake import setup_file
from lean_project.pool import open_pool
from lean_project.source import Source
from swarm.training.replay import open_files

pytestmark = pytest.mark.anyio
TEXT = "def f : Nat → Nat\n  | 0 => {zero}\n  | n + 1 => f n + 1\ntheorem f_eq (n : Nat) : f n = n := by sorry\n"


@pytest.fixture
def opened(tmp_path, toolchain, private_home):
    @asynccontextmanager
    async def opened(zero=0):
        """On a new server. Gives the goal, and the list of the scripts that reach Lean."""
        path = tmp_path / "F.lean"
        path.write_text(TEXT.format(zero=zero), encoding="utf-8")
        async with (
            open_pool(print) as pool,
            open_files(pool, print) as files,
            files.open(await setup_file(path, print), Source.read(path)) as document,
        ):
            sent, request = [], document.server.request

            async def counted(method, params, reply):
                sent.append(params.get("tactic"))
                return await request(method, params, reply)

            document.server.request = counted
            yield document, document.holes[0].gap.goals[0], sent

    return opened


async def test_an_answer_is_reused_at_its_full_price_and_its_goals_are_made_again_when_needed(opened):
    async with opened() as (document, goal, _):
        first = await document.run(goal, "induction n")
        closed = await document.run(first.goals[0], "rfl")
    async with opened() as (document, goal, sent):
        again = await document.run(goal, "induction n", heartbeats=900)
        assert (again.heartbeats, await document.run(again.goals[0], "rfl"), sent) == (first.heartbeats, closed, [])
        step = await document.run(again.goals[1], "grind [f]")
        assert (step.outcome, sent) == ("closed", ["induction n", "grind [f]"])
        assert (await document.run(again.goals[1], "grind [f]", heartbeats=1)).outcome == "timeout"
        assert await document.run(again.goals[1], "grind [f]") == step
    async with opened(zero=1) as (document, goal, _):  # the same goals to look at, about another function
        changed = await document.run(goal, "induction n")
        assert (await document.run(changed.goals[0], "rfl")).outcome == "failed"
