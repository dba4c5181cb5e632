"""The tools that every kind of agent is given. Their names are a contract."""

from msgspec import structs

from swarm.agents.desk import Desk
from swarm.agents.team import Team
from swarm.tools.finding import pull, search
from swarm.tools.planning import goals, plan, say
from swarm.tools.proving import auto, check, refute, step
from swarm.tools.remembering import commit, note, recall, track, use
from swarm.tools.toolbox import Tool

TOOLS = [
    Tool[Desk](function)
    for function in (goals, check, step, auto, plan, refute, search, pull, say, track, commit, recall, note)
]


def team_tools(team: Team) -> list[Tool[Desk]]:
    """With `use` as well, when the adapter has learned programs of its own."""
    programs = " ".join(f"{program.name}: {program.description}" for program in team.run.adapter.tools)
    if not programs:
        return TOOLS
    extra = Tool[Desk](use)
    extra.schema = structs.replace(extra.schema, description=f"{extra.schema.description} {programs}")
    return [*TOOLS, extra]
