"""Puts agents to work on one file, once search has had its turn at every hole."""

import time
from contextlib import AsyncExitStack, closing

from lean_project.tasks import background
from swarm.agents.experience import Experience
from swarm.agents.frontier import Frontier
from swarm.agents.hiring import Crew
from swarm.agents.team import Team
from swarm.workbench import AGENT_SECONDS, Workbench


async def work(crew: Crew, bench: Workbench) -> None:
    """Returns when the goals, the time or the budget are at an end. A model's failure is left in `crew.failure`."""
    run = bench.board.run
    with closing(Experience(run.adapter, run.library.database.path)) as experience:
        team = Team(run, experience)
        frontier = Frontier(bench.board, bench.coordinator, bench.roots, team.policy)
        team.add(frontier)
        deadline = bench.deadline if run.settings.timeout or run.settings.repair else bench.opened + AGENT_SECONDS
        first_pass = 0 if run.is_previewed else team.policy.first_pass(len(bench.holes), deadline - time.monotonic())
        await frontier.wait_for_search(first_pass, lambda: bench.is_settled or run.stop.is_set())
        if team.is_done or run.stop.is_set():
            return
        from swarm.agents.shift import Shift  # the SDKs take seconds to import, and search often needs no agent

        with bench.coordinator.time_limit(deadline - time.monotonic()):
            async with AsyncExitStack() as resources:
                shift = Shift(crew, bench, team)
                await shift.equip(resources)
                async with background() as tasks:
                    await shift.direct(tasks)
