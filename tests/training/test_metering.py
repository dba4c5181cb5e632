import pytest

from adapters.budget import Budget, Cost
from adapters.ledger import Ledger
from swarm.models.budget import Budget as Cap
from swarm.models.errors import BudgetSpent
from swarm.models.prices import Usage
from swarm.models.spec import model_spec
from swarm.training.metering import GoalCap, align


@pytest.mark.anyio
async def test_a_call_is_refused_beforehand_by_what_was_spent_before_a_resume(tmp_path):
    path, budget, spec = tmp_path / "ledger.jsonl", Budget(tokens=10_000), model_spec("mock", "http://localhost/v1")
    Ledger(path, budget).meter().charge(Cost(tokens=7_000))
    whole, refusals = Cap(max_tokens=10_000), []
    align(whole, Ledger(path, budget).meter())
    goal = GoalCap(300_000, whole, refusals.append)
    async with goal.reserve(spec, Usage(1_000, 5_000)) as granted:
        assert granted == Usage(1_000, 2_000)
        goal.charge(2_000, None)
    with pytest.raises(BudgetSpent):
        async with goal.reserve(spec, Usage(1_000, 5_000)):
            pass
    assert len(refusals) == 1
