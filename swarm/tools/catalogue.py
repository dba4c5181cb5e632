"""The tools that every kind of agent is given. Their names are a contract."""

from swarm.agents.desk import Desk
from swarm.tools.finding import pull, search
from swarm.tools.planning import goals, plan, say
from swarm.tools.proving import auto, check, refute, step
from swarm.tools.remembering import commit, note, recall, track
from swarm.tools.toolbox import Tool

TOOLS = [
    Tool[Desk](function)
    for function in (goals, check, step, auto, plan, refute, search, pull, say, track, commit, recall, note)
]
SCHEMAS = [tool.schema for tool in TOOLS]
