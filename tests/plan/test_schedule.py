import pytest

from swarm.schedule import Schedule
from tests.plan import simulation
from tests.plan.simulation import MOVES, Simulation


@pytest.fixture(autouse=True)
def many_lemmas(monkeypatch):
    monkeypatch.setattr(simulation, "CITES", 0.2)


async def search(moves=10**9, **options):
    simulated = Simulation(**options)
    async with simulated.coordinator.searching():
        await simulated.until(moves)
    return simulated


@pytest.mark.parametrize("seed", range(2))
async def test_skipping_cases_that_cite_no_lemma_changes_no_choice(seed, monkeypatch):
    quick = await search(600, workers=1, holes=4, seed=seed)
    monkeypatch.setattr(Schedule, "_has_tasks", lambda self, node: True)
    thorough = await search(600, workers=1, holes=4, seed=seed)
    assert quick.lemmas and quick.started[:600] == thorough.started[:600]


@pytest.mark.parametrize("seed", range(2))
async def test_a_crowd_of_workers_runs_each_move_once_and_overlooks_no_lemma(seed):
    crowd = await search(workers=200, holes=4, seed=seed, most_nodes=400)
    first_moves = [(node, key) for node, key in crowd.started if key != "again"]
    assert len(first_moves) == len(set(first_moves))
    plan = crowd.board.plan
    awaited = [lemma for lemma in crowd.lemmas if lemma.is_open and not set(crowd.holes).isdisjoint(plan.above(lemma))]
    assert awaited
    for lemma in awaited:
        assert sum(node == lemma.id for node, _ in first_moves) == MOVES
