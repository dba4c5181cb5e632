"""What tells each method from the others."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import pytest

from adapters.edits import Change, Edit, skill, write
from adapters.errors import AdapterError
from adapters.history import History
from adapters.methods.gsqd import Archive, Elite
from adapters.methods.registry import load_method, method_names
from adapters.methods.skillopt import guidance
from adapters.simulated import World, blank_adapter, effect
from adapters.splits import Splits
from adapters.tasks import Judgement, Move

pytestmark = pytest.mark.anyio


def notes(folder, status):
    history = History(folder)
    return [(history.versions[n.version - 1].title, n.evidence) for n in history.notes if n.status == status]


def numbered(make):
    counter = itertools.count()
    return lambda brief: make(brief, next(counter))


def tool(name, output):
    page = f'description = "d"\nexample_input = "a"\nexample_output = "{output}"'
    return Edit(name, (Change("write", f"tools/{name}/tool.toml", page), Change("write", f"tools/{name}/run.py", "")))


async def test_gsqd_refuses_a_lucky_patch_that_never_fired(train, tmp_path):
    options = {"z": "-9", "rounds": "1"}
    await train([[effect("dormant", 0)]], domain=World(noise=1).domain, out=tmp_path, options=options)
    assert notes(tmp_path, "dropped") == [("dormant", "it never fired")]


def test_gsqd_elites_of_different_cells_never_displace_each_other():
    archive = Archive()
    for name, why, score in [("weak", "slow", 0.2), ("strong", "stuck", 0.9), ("stronger", "Stuck", 0.95)]:
        archive.offer(Elite(blank_adapter(), [effect(name, 0, why=why)], (score, 0)))
    assert [elite.edits[0].title for elite in archive.cells.values()] == ["weak", "stronger"]


async def test_gsqd_pools_gains_too_small_to_show_alone(train, tmp_path):
    patches = [effect(f"for{n}", 0.2, f"family{n}") for n in range(4)]
    await train([patches], out=tmp_path, options={"z": "2.5"})
    assert len(notes(tmp_path, "dropped")) >= 2 and ";" in notes(tmp_path, "kept")[0][0]


async def test_gepa_keeps_a_low_scoring_sole_winner_as_a_parent_and_never_validates_a_tie(train, tmp_path):
    prose = "strength -0.3\nstrength +2 on family0"
    specialist = Edit("specialist", skill("specialist", "d", prose))

    def script(brief):
        return [effect(f"tie{brief.seed}", 0) if brief.adapter.skills else specialist]

    _, _, teacher = await train(script, "gepa", out=tmp_path, options={"minibatch": "1", "iterations": "60"})
    dropped = notes(tmp_path, "dropped")
    assert any(title == "specialist" and "stays in the pool" in evidence for title, evidence in dropped)
    assert any(brief.adapter.skills for brief in teacher.briefs)
    assert {evidence for title, evidence in dropped if title.startswith("tie")} == {"no better on its minibatch"}


async def test_skillopt_applies_fewer_edits_as_it_goes_and_protects_its_guidance(train, tmp_path):
    def script(brief, number):
        if brief.areas == ["instructions"]:
            return [Edit("guide", (Change("append", "ADAPTER.md", f"{number}\nstrength +0.2"),))]
        vandal = [write("vandal", "ADAPTER.md", "gone")] * bool(guidance(brief.adapter))
        return [*vandal, effect(f"a{number}", 0), effect(f"b{number}", 0)]

    adapter, _, _ = await train(numbered(script), "skillopt", out=tmp_path, gate="none")
    sizes = [title.count(";") + 1 for title, _ in notes(tmp_path, "dropped") if title != "guide"]
    assert sizes[0] == max(sizes) == 4 and sizes[-1] <= 2
    assert "strength +0.2" in guidance(adapter) and "guidance block" in notes(tmp_path, "invalid")[0][1]


async def test_mwm_quarantines_a_tool_that_fails_its_test_and_every_fact_cites_evidence(train):
    adapter, _, _ = await train([[], [tool("broken", "b"), tool("sound", "a"), effect("fact", 0)]], "mwm", gate="none")
    assert [tool.name for tool in adapter.tools] == ["sound"]
    facts = adapter.memory["facts.md"].splitlines()
    assert len(facts) == 2 and all("see 1:task0-0" in fact for fact in facts)


async def test_mwm_deletes_a_tool_at_its_third_fault(train):
    class Faulting(World):
        async def act(self, adapter, task, seed, meter):
            trace = await super().act(adapter, task, seed, meter)
            moves = tuple(Move("call", "failed", source=f"tools/{tool.name}/run.py") for tool in adapter.tools)
            return type(trace)(trace.output, trace.finished, moves)

    _, _, teacher = await train([[], [tool("flaky", "a")]], "mwm", domain=Faulting().domain, options={"block": "1"})
    assert [len(brief.adapter.tools) for brief in teacher.briefs[1:6]] == [0, 1, 1, 0, 0]


async def test_harness2_starts_each_task_afresh_and_no_verdict_changes_it(train):
    class Contrary:
        async def judge(self, task, trace):
            return Judgement(float(not trace.finished), "wrong")

    def script(brief):
        return [effect(brief.evidence[0].task.id, 0.3)]

    honest, _, teacher = await train(script, "harness2", gate="none")
    assert honest.skills and {brief.adapter for brief in teacher.briefs} == {blank_adapter()}
    assert not any(rollout.judged for brief in teacher.briefs for rollout in brief.evidence)
    assert (await train(script, "harness2", gate="none", domain=replace(World().domain, judge=Contrary())))[0] == honest


async def test_continual_keeps_a_harmful_edit_and_one_invalid_pass_leaves_the_other_three(train):
    script = [
        [write("long", "ADAPTER.md", "x" * 8001)],
        [Edit("role", (Change("set", "coordination.toml", "2", "agents.count"),))],
        [effect("harm", -0.3)],
        [write("note", "memory/note.md", "a fact")],
    ]
    adapter, _, _ = await train(script, "continual", gate="none")
    assert set(adapter.files) == {"adapter.toml", "coordination.toml", "skills/harm/SKILL.md", "memory/note.md"}


async def test_continual_evicts_its_oldest_notes(train):
    script = numbered(lambda brief, number: [write("note", f"memory/{99 - number}.md", "x" * 10)])
    adapter, _, _ = await train(script, "continual", gate="none", options={"notes_bytes": "25"})
    assert list(adapter.memory) == ["80.md", "84.md"]


async def test_ace_never_changes_an_old_bullet_or_repeats_an_id(train):
    def script(brief, number):
        add = Edit(f"tip {number}", (Change("append", "memory/tips.md", f"tip {number}"),))
        return [add, write("rewrite", "memory/tips.md", "other")]

    adapter, _, _ = await train(numbered(script), "ace", gate="none")
    playbook = adapter.memory["playbook.md"].splitlines()
    assert [line.split(" :: ")[1] for line in playbook] == adapter.memory["tips.md"].splitlines()
    assert len({line.split()[0] for line in playbook}) == len(playbook) == 40
    assert sum(map(int, re.findall(r"=(\d+)", playbook[0]))) == 39


async def test_reharness_adds_one_reflection_a_task_and_leaves_the_unretrieved_alone(train, tmp_path):
    script = numbered(lambda brief, number: [write("thought", "memory/any.md", f"thought {number}")])
    adapter, _, _ = await train(script, "reharness", gate="none", out=tmp_path, options={"retrieved": "2"})
    history = History(tmp_path)
    banks = [history.adapter(note.version) for note in history.notes if note.status == "kept"]
    assert [len(bank.memory) for bank in banks] == list(range(1, 41)) and banks[-1] == adapter
    assert {len(new.changes_from(old)) for old, new in itertools.pairwise(banks[2:])} == {3}


async def test_meta_harness_builds_on_losing_candidates_and_shows_their_traces(train):
    script = numbered(lambda brief, number: [effect(f"worse{number}", -0.1)])
    _, _, teacher = await train(script, "meta-harness", options={"rounds": "3"})
    on_losers = [brief for brief in teacher.briefs if brief.adapter.skills]
    assert on_losers and all(len(brief.evidence) == 40 and brief.evidence[0].trace.used for brief in on_losers)
    assert "worse0" in teacher.briefs[-1].notes


async def test_scholar_reads_the_papers_and_promotes_only_an_interval_above_zero(train, tmp_path):
    (tmp_path / "paper.md").write_text("On family1, lean harder.")

    def script(size):
        return lambda brief: [effect("idea", size, "family1")] * ("lean harder" in brief.notes)

    options = {"papers": str(tmp_path), "sample": "40"}
    assert (await train(script(1), "scholar", options=options, gate="none"))[0].skills
    _, report, _ = await train(script(0.1), "scholar", options=options, gate="none")
    assert report.candidates == 1 and not report.decision.accepted


async def test_cortex_keeps_net_gains_only(train):
    trade = Edit("trade", skill("trade", "d", "strength -1\nstrength +1.2 on family0"))
    adapter, _, _ = await train(
        [[trade, effect("idle", 0), effect("gain", 0.3)]], "cortex", options={"batch": "40"}, gate="none"
    )
    assert [skill.name for skill in adapter.skills] == ["gain"]


async def test_random_search_shows_the_teacher_nothing(train):
    _, _, teacher = await train(lambda brief: [effect(f"n{brief.seed}", 0)], "random", options={"rounds": "3"})
    assert [(brief.evidence, brief.lessons) for brief in teacher.briefs] == [([], ())] * 3


async def test_a_stream_with_hidden_verdicts_scores_first_answers_and_shows_none(train, splits):
    stream = Splits(splits.train[:16], splits.validation)
    _, report, teacher = await train(lambda brief: [effect("all", 1)], "continual", splits=stream, blind=True)
    first_block = sum(float(task.input.split()[1]) < 0.4 for task in stream.train[:8])
    assert report.stream == (first_block + 8) / 16
    assert not any(rollout.judged or rollout.score for brief in teacher.briefs for rollout in brief.evidence)


async def test_the_method_in_the_docs_installs_through_an_entry_point(train, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/methods.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "hardest.py").write_text(code)
    (info := tmp_path / "hardest-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: hardest\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[swarm.methods]\nhardest = hardest:Hardest\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "hardest" in method_names() and len(code.splitlines()) < 40
    assert (await train([[effect("good", 0.4)]], "hardest"))[1].decision.accepted


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("gpea", {}, "choose from gsqd"),
        ("gsqd", {"round": "1"}, "unknown field `round`"),
        ("ace", {"epochs": "0"}, ">= 1"),
    ],
)
def test_a_wrong_method_or_setting_is_named(name, options, cause):
    with pytest.raises(AdapterError, match=cause):
        load_method(name, options)
