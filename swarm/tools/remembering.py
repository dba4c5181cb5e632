"""Belief and Progress, which outlast a conversation's summary, and Experience, which outlasts the run."""

from typing import Annotated, Literal

from adapters.tools import ToolFailed
from lemma_store import events
from swarm.agents import briefing
from swarm.agents.desk import Desk
from swarm.tools.proving import Goal
from swarm.tools.toolbox import Refusal, about

KEPT = 20  # facts, and subgoals, of one agent


async def track(
    desk: Desk, fact: Annotated[str, about("A fact to keep.", max_length=500)] = "", goal: Goal = None
) -> str:
    """Keep a fact for the rest of this run, or with no fact see what is known of a goal: lemmas, failures and notes."""
    if fact:
        desk.beliefs = [*(known for known in desk.beliefs if known != fact), fact][-KEPT:]
        return "Kept."
    node = desk.near(goal)
    known = briefing.lemmas(desk.team.frontier(node), node), briefing.history(desk, node), briefing.memory(desk)
    return briefing.joined(*known) or "Nothing is known yet."


async def commit(
    desk: Desk,
    subgoal: Annotated[str, about("A step of your approach, in words.", min_length=1, max_length=300)],
    status: Literal["planned", "doing", "done", "failed"] = "doing",
) -> str:
    """Record your progress. You see it again after a summary, as does the next owner of a goal that you release."""
    desk.progress = dict(list({**desk.progress, subgoal: status}.items())[-KEPT:])
    return "Recorded."


async def recall(desk: Desk, query: Annotated[str, about("The difficulty, in words.", max_length=1000)]) -> str:
    """Find skills, and notes from earlier runs, that bear on a difficulty."""
    return "\n\n---\n".join(desk.team.experience.recall(query, desk.team.policy.recalled)) or "Nothing comes to mind."


async def note(
    desk: Desk, insight: Annotated[str, about("A lesson, in general terms.", min_length=1, max_length=1000)]
) -> str:
    """Leave a lesson for later runs, which `recall` will find."""
    desk.team.experience.note(insight)
    desk.team.run.record(events.Said("experience", desk.name, insight))
    return "Noted."


async def use(desk: Desk, program: str, text: Annotated[str, about("Its input.")] = "") -> str:
    """Run one of these programs, which earlier runs found useful."""
    from swarm.training.confined_tools import ConfinedTools

    programs = {tool.name: tool for tool in desk.team.run.adapter.tools}
    if program not in programs:
        raise Refusal(f"The programs are: {', '.join(programs)}.")
    try:
        return await ConfinedTools().run(programs[program], text)
    except ToolFailed as error:
        raise Refusal(str(error)) from error
