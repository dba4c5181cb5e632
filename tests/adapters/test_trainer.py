from dataclasses import replace

import pytest

from adapters.adapter import Adapter
from adapters.budget import Budget, Cost
from adapters.edits import Change, Edit
from adapters.errors import AdapterError, InfrastructureError
from adapters.history import History, lock
from adapters.methods.registry import method_names
from adapters.simulated import NoiseTeacher, World, blank_adapter, effect

pytestmark = pytest.mark.anyio
GOOD = effect("good", 0.4)


class Killed(BaseException):
    pass


class Wrapped:
    """The simulated actor, with something done before each rollout."""

    def __init__(self, before, world=None):
        self.before, self.world, self.calls = before, world or World(), 0

    async def act(self, adapter, task, seed, meter):
        self.calls += 1
        self.before(self.calls, meter)
        return await self.world.act(adapter, task, seed, meter)

    @property
    def domain(self):
        return replace(self.world.domain, actor=self)


def dying_at(call, world=None):
    def before(calls, meter):
        if calls == call:
            meter.charge(Cost(tokens=7))
            raise Killed

    return Wrapped(before, world).domain


async def test_the_folder_holds_the_accepted_adapter_with_its_card_and_history(train, tmp_path):
    adapter, report, _ = await train([[effect("bad", -0.2), GOOD]], out=tmp_path)
    assert Adapter.load(tmp_path) == adapter and [skill.name for skill in adapter.skills] == ["good"]
    assert report.test.low > 0 and report.curve[0].score < report.curve[-1].score
    assert str(report.test) in (tmp_path / "CARD.md").read_text()
    history = History(tmp_path)
    assert [(v.title, v.parent) for v in history.versions[1:]] == [("bad", 1), ("good", 1)]
    assert [note.status for note in history.notes if note.version > 1] == ["dropped", "kept", "accepted"]


async def test_a_refused_version_is_not_handed_over_unless_the_gate_is_off(train, tmp_path):
    def harm(brief):
        return [effect("harm", -0.2)]

    assert (await train(harm, "continual", out=tmp_path))[0] == blank_adapter() == Adapter.load(tmp_path)
    assert (await train(harm, "continual", gate="none"))[0].skills[0].name == "harm"


@pytest.mark.parametrize("method", method_names())
async def test_every_method_learns_a_planted_gain_sees_no_held_out_task_and_resumes(train, splits, tmp_path, method):
    teacher, briefs = NoiseTeacher(GOOD), []

    class Spy:
        async def propose(self, brief):
            briefs.append(brief)
            return await teacher.propose(brief)

    settings = {"budget": Budget(rollouts=900), "options": {"sample": "40"} if method == "scholar" else {}}
    if method in (
        "gepa",
        "harness2",
        "ace",
    ):  # each tries an edit on very few tasks, so it must be offered more than once
        teacher = Persistent()
    whole, report, _ = await train(Spy(), method, **settings)
    assert report.decision.accepted and report.test.mean > 0.2
    assert {rollout.task for brief in briefs for rollout in brief.evidence} <= set(splits.train)
    with pytest.raises(BaseException) as death:
        await train(Spy(), method, domain=dying_at(50), out=tmp_path, **settings)
    assert death.group_contains(Killed)
    resumed, second, _ = await train(Spy(), method, out=tmp_path, **settings)
    assert resumed == whole
    assert (second.spent.rollouts, second.spent.tokens) == (report.spent.rollouts, 7)


class Persistent:
    async def propose(self, brief):
        return [GOOD]


async def test_an_evolver_cannot_run_a_test_task(train, splits):
    class Peeking:
        async def evolve(self, training):
            await training.run(training.start, splits.test)

    with pytest.raises(ValueError, match="not a training task"):
        await train([], evolver=Peeking())


async def test_a_version_that_skips_the_manifest_is_refused_even_with_no_gate(train):
    class Forging:
        async def evolve(self, training):
            training.keep(training.start.edited({"verdict.py": "strength +1"}), "trust me")

    adapter, report, _ = await train([], evolver=Forging(), gate="none")
    assert adapter == blank_adapter() and "verdict.py is not learnable" in report.decision.reason


async def test_an_invalid_edit_is_left_out_and_the_teacher_is_told_why(train):
    adapter, _, teacher = await train([[Edit("stray", (Change("write", "skills/x", ""),)), GOOD]])
    assert adapter.skills and "skills/x is not learnable" in teacher.briefs[1].lessons[0].outcome


async def test_a_torn_ledger_resumes_but_changed_settings_are_refused(train, tmp_path):
    with pytest.raises(BaseExceptionGroup):
        await train(NoiseTeacher(GOOD), domain=dying_at(70), out=tmp_path)
    with (tmp_path / ".training/ledger-1.jsonl").open("ab") as ledger:
        ledger.write(b'{"seconds":1,"ke')
    with pytest.raises(AdapterError, match=r"unfinished training with other settings \(seed\)"):
        await train(NoiseTeacher(GOOD), out=tmp_path, seed=1)
    first = await train(NoiseTeacher(GOOD), out=tmp_path)
    again = await train([], domain=dying_at(1), out=tmp_path)
    assert first[1].decision.accepted and again[:2] == first[:2]


async def test_an_adapter_is_trained_further_in_its_own_folder(train, tmp_path):
    first, _, _ = await train([[effect("first", 0.25)]], out=tmp_path)
    with pytest.raises(AdapterError, match="finished training with other settings"):
        await train([], out=tmp_path, seed=1)
    second, _, _ = await train([[effect("second", 0.35)]], start=first, out=tmp_path)
    assert len(second.skills) == 2 and History(tmp_path).in_use() == [1, 2, 3]


async def test_a_folder_with_other_files_or_in_training_is_left_alone(train, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(AdapterError, match="not empty"):
        await train([], out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
    with lock(tmp_path / "busy"), pytest.raises(AdapterError, match="another process"):
        await train([], out=tmp_path / "busy")


async def test_a_failure_of_the_machinery_is_run_again_and_never_scored(train):
    def sometimes(calls, meter):
        if calls % 5 == 0:
            raise InfrastructureError("crashed")

    def always(calls, meter):
        raise InfrastructureError("crashed")

    assert (await train([[GOOD]], domain=Wrapped(sometimes).domain))[1].test == (await train([[GOOD]]))[1].test
    with pytest.raises(InfrastructureError, match="not scored: crashed"):
        await train([[GOOD]], domain=Wrapped(always).domain)


async def test_the_teachers_spending_counts_against_the_budget(train):
    def costly(brief):
        brief.meter.check()
        brief.meter.charge(Cost(tokens=10, dollars=1))
        return [effect(f"noise{brief.seed}", 0)]

    _, report, _ = await train(costly, "random", budget=Budget(dollars=6))
    assert report.stopped == "the budget of money is spent" and 3 <= report.spent.dollars <= 6


async def test_a_call_of_unknown_price_cannot_escape_a_limit_in_money(train):
    unpriced = Wrapped(lambda calls, meter: meter.charge(Cost(tokens=1, unpriced=1)))
    with pytest.raises(AdapterError, match="price is unknown"):
        await train([], domain=unpriced.domain, budget=Budget(dollars=1))


async def test_the_search_leaves_room_in_the_budget_for_the_gate_and_the_test(train):
    _, report, _ = await train(NoiseTeacher(GOOD), "cortex", budget=Budget(work=60_000), options={"rounds": "99"})
    assert report.stopped == "the budget of work is spent" and report.test and report.spent.work <= 60_000
