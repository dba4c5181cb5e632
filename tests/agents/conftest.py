"""The tools in process, on the real Lean."""

from contextlib import asynccontextmanager, closing

import pytest

from lean_project.source import Source
from swarm.agents.desk import Desk
from swarm.agents.experience import Experience
from swarm.agents.frontier import Frontier
from swarm.agents.team import Team
from swarm.api import Observer, open_run
from swarm.selection import Target
from swarm.settings import Settings
from swarm.tools.catalogue import team_tools
from swarm.workbench import open_workbench
from tests.agents.problem import PROBLEM


class Room:
    def __init__(self, team, bench, seen):
        self.team, self.bench, self.seen = team, bench, seen

    def agent(self, name):
        desk = Desk(self.team, name, team_tools(self.team))

        async def use(tool, /, **arguments):
            return (await desk.call(tool, arguments)).text

        return use

    async def statuses(self):
        result, _ = await self.bench.finish()
        return [goal.status for goal in result.goals]


@pytest.fixture
def room(tmp_path):
    @asynccontextmanager
    async def opened(text=PROBLEM, **settings):
        path, seen = tmp_path / "Problem.lean", []
        path.write_text(text)
        settings = Settings(**{"symbolic": False, "polish": False, "workers": 1, **settings})
        async with (
            open_run("mcp", [Target(path)], settings, Observer(on_event=seen.append)) as (run, _),
            open_workbench(run, Target(path), Source.read(path)) as bench,
            bench.coordinator.searching(),  # on nothing but what the agents ask for
        ):
            with closing(Experience(run.adapter, run.library.database.path)) as experience:
                team = Team(run, experience)
                team.add(Frontier(bench.board, bench.coordinator, bench.roots, team.policy))
                yield Room(team, bench, seen)

    return opened
