import math
import random

from adapters.budget import Cost
from adapters.edits import apply
from adapters.tasks import Rollout, Task, Trace
from adapters.teaching import Brief
from swarm.find_adapter import find_adapter
from swarm.schedule import SearchPolicy
from swarm.training.tuning import tuning_edit

TASKS = [Task(f"task {number}", "family", "", str(number)) for number in range(12)]


async def tuned(scale):
    """With searches that are shortest at a sharpness of 2.25, whatever the other settings."""

    async def trial(adapter, tasks):
        sharpness = adapter.section("search", SearchPolicy).sharpness
        work = int(scale * (1 + abs(math.log(sharpness / 2.25))))
        return [Rollout(task, Trace("proof", True), 0, "", Cost(work=work)) for task in tasks]

    bare = find_adapter("bare")
    brief = Brief(bare, await trial(bare, TASKS), "", 1, ["coordination"], [], "", 0, None, trial)
    edit = await tuning_edit(brief, random.Random(0))
    return edit and apply(bare, [edit]).section("search", SearchPolicy)


async def test_only_the_dial_that_shortens_long_searches_is_moved():
    assert await tuned(5000) == SearchPolicy(sharpness=2.25)


async def test_short_searches_are_no_reason_to_try_settings():
    assert await tuned(500) is None
