import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters import gate, paired
from adapters.budget import Cost
from adapters.errors import AdapterError
from adapters.simulated import NoiseTeacher, World, effect, simulated_tasks
from adapters.splits import Splits, split
from adapters.tasks import Rollout, Task, Trace


def pair(name, before, after, family="f", work=(100, 100), used=("skill",), fingerprint=None):
    task = Task(str(name), family, "", fingerprint or str(name))
    return (
        Rollout(task, Trace("old", True), before, "", Cost(work[0])),
        Rollout(task, Trace("new", True, used=used), after, "", Cost(work[1])),
    )


def decide(validation, earlier=(), tried=1):
    return gate.significant(gate.Evidence({"skill"}, validation, earlier, tried))


def wins(count, **options):
    return [pair(number, 0, 1, **options) for number in range(count)]


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_the_p_value_is_that_of_trying_every_sign(differences):
    sums = [sum(map(int.__mul__, signs, differences)) for signs in itertools.product((1, -1), repeat=len(differences))]
    assert paired.p_value(differences) == pytest.approx(sum(total >= sum(differences) for total in sums) / len(sums))


def test_six_wins_are_enough_and_five_are_not():
    assert (decide(wins(6)).accepted, decide(wins(5)).accepted) == (True, False)


def test_the_bar_rises_with_the_number_of_candidates_tried():
    assert (decide(wins(9), tried=20).accepted, decide(wins(10), tried=20).accepted) == (False, True)


def test_copies_of_one_task_count_once():
    assert not decide(wins(20, fingerprint="same")).accepted


def test_a_gain_from_a_change_that_never_fired_is_refused():
    assert "never fired" in decide(wins(20, used=())).reason


def test_a_gain_that_costs_an_earlier_family_is_refused():
    earlier = [pair(f"old{n}", 1, n >= 4, "lists") for n in range(10)] + wins(10)
    assert decide(wins(20), earlier) == gate.Decision(False, "the family lists regressed")


def test_the_same_score_for_less_effort_is_accepted_but_giving_up_early_is_not():
    faster = [pair(n, 1, 1, work=(100, 50)) for n in range(8)]
    assert decide(faster).accepted
    assert not decide([*faster, pair("lost", 1, 0)]).accepted
    assert not decide([pair(n, 0, 0, work=(100, 1)) for n in range(20)]).accepted


@pytest.mark.anyio
async def test_whole_trainings_refuse_noise_and_accept_a_planted_gain(train):
    noise = planted = 0
    for seed in range(60):
        tasks = tuple(simulated_tasks(200, seed=seed))
        few, many = Splits(tasks[:4], tasks[100:160]), Splits(tasks[:100], tasks[100:])
        noise += (await train(NoiseTeacher(), "continual", domain=World(noise=1).domain, splits=few))[
            1
        ].decision.accepted
        if seed < 20:
            teacher = NoiseTeacher(effect("planted", 0.1))
            planted += (await train(teacher, splits=many, options={"rounds": "1"}))[1].decision.accepted
    assert noise <= 3
    assert planted >= 16


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 30)), min_size=3, max_size=40), st.integers(0, 9))
def test_duplicates_and_families_stay_on_one_side_of_a_split(members, seed):
    tasks = [Task(str(n), f"family{family}", "", f"text{text}") for n, (family, text) in enumerate(members)]
    if len({task.fingerprint for task in tasks}) < 3:
        with pytest.raises(AdapterError, match="at least 3"):
            split(tasks, seed)
        return
    made = split(tasks, seed)
    parts = [made.train, made.validation, made.test]
    assert all(parts) and sorted(task.id for part in parts for task in part) == sorted(task.id for task in tasks)
    for one, other in itertools.combinations(parts, 2):
        assert not {task.fingerprint for task in one} & {task.fingerprint for task in other}
        assert made.notes or not {task.family for task in one} & {task.family for task in other}


def test_a_training_task_that_duplicates_a_validation_task_is_left_out():
    tasks = simulated_tasks(6)
    made = split(tasks, 0, validation=[Task("copy", "other", "", tasks[0].fingerprint)])
    assert made.train == tuple(tasks[1:]) and "1 training tasks were left out" in made.notes[0]
