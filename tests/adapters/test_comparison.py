from xml.etree import ElementTree

import pytest

from adapters import figures
from adapters.comparison import Comparison
from adapters.report import Settings
from adapters.simulated import World, blank_adapter, effect, simulated_tasks
from adapters.splits import split
from adapters.trainer import Trainer

pytestmark = pytest.mark.anyio
TASKS = simulated_tasks(160, families=8)


def comparison(propose, methods, out, **settings):
    class Teacher:
        async def propose(self, brief):
            return propose(brief)

    return Comparison(Trainer(World().domain, Teacher()), blank_adapter(), Settings(**settings), methods, [0, 1], out)


async def test_the_table_says_which_methods_do_no_better_than_random_search(tmp_path):
    def propose(brief):
        return [effect("good", 0.4)] * (len(brief.evidence) > 30)

    standings = await comparison(propose, ["gsqd", "cortex"], tmp_path).on_unseen_families(lambda n: split(TASKS, n))
    random, gsqd, cortex = figures.table(standings).splitlines()[2:5]
    assert "random | 0 of 2" in random and "gsqd | 2 of 2" in gsqd
    assert (gsqd.count("no better"), cortex.count("no better")) == (0, 2)
    assert len(ElementTree.fromstring(figures.plot(standings)).findall("{*}circle")) == 3


async def test_the_continual_protocol_shows_transfer_and_forgetting(tmp_path):
    def propose(brief):
        """Learns the latest families, and forgets all others."""
        families = {rollout.task.family for rollout in brief.evidence}
        known = {skill.name for skill in brief.adapter.skills}
        if not known:
            return [effect(family, 0.5, family) for family in families]
        return [effect(family, -0.4 if family in known else 0.5, family) for family in families]

    options = {"block": "999", "changes": "8"}
    [ungated] = await comparison(propose, ["continual"], tmp_path / "a", options=options, gate="none").continually(
        TASKS
    )
    first, transfer, second, forgetting = ungated.gains.values()
    assert first.low > 0 and transfer.mean == 0 and second.low > 0 and forgetting.high < 0
    [gated] = await comparison(propose, ["continual"], tmp_path / "b", options=options).continually(TASKS)
    assert gated.gains["second, on A (forgetting)"].mean == 0


async def test_the_earlier_families_of_the_continual_protocol_can_be_named(tmp_path):
    taught = []

    def propose(brief):
        taught.append({rollout.task.family for rollout in brief.evidence})
        return []

    earlier = [task for task in TASKS if task.family == TASKS[0].family]
    await comparison(propose, ["meta-harness"], tmp_path).continually(TASKS, earlier)
    assert taught[0] == {TASKS[0].family} and len(taught[-1]) == 8
