"""The judge as `prove` uses it: on unfinished files, and several times over."""

from contextlib import asynccontextmanager
from functools import partial

import anyio
import psutil
import pytest

from lean_project.errors import BadInput
from lean_project.lake import setup_file
from lean_project.pool import open_pool
from lean_project.source import Source
from lean_project.spares import Spares
from lean_project.verdict import Status, open_judge

ORIGINAL = """\
def answer : Nat := sorry
theorem unfinished : 1 + 1 = 2 := sorry
theorem broken : 2 + 2 = 4 := by exact nothing
def unparsable := (1 +
-- Déjà vu: offsets count bytes.
theorem goal : 1 + 1 = 2 := by HOLE
example : answer = answer := rfl
theorem too_slow : ∀ a b : Fin 99, a.val + b.val < 200 := by set_option maxRecDepth 20 in decide
"""


def filled(tactic):
    return ORIGINAL.replace("HOLE", tactic)


def statuses(verdict):
    return {declaration.name: declaration.status for declaration in verdict.declarations}


@asynccontextmanager
async def warm_judge(setup, original):
    setup.path.write_text(original)
    async with (
        open_pool(print) as pool,
        open_judge(setup, original, print) as judge,
        pool.open(setup, Source.read(setup.path)) as document,
    ):
        yield judge, document


@pytest.fixture
async def setup(tmp_path):
    return await setup_file(tmp_path / "File.lean", print)


async def test_errors_and_sorrys_of_the_original_leave_a_solution_intact(setup):
    async with open_judge(setup, filled("sorry"), print) as judge:
        verdict = await judge.check(filled("rfl"))
    assert verdict.intact and not verdict.accepted
    expected = {
        "answer": Status.UNFINISHED,
        "unfinished": Status.UNFINISHED,
        "broken": Status.UNFINISHED,
        "goal": Status.CLEAN,
        "example": Status.CONDITIONAL,
        "too_slow": Status.UNFINISHED,
    }
    assert expected.items() <= statuses(verdict).items()
    goal = next(declaration for declaration in verdict.declarations if declaration.name == "goal")
    assert filled("sorry").encode()[goal.start : goal.stop] == b"theorem goal : 1 + 1 = 2 := by sorry"
    assert (3, "error") in [(message.line, message.severity) for message in verdict.messages]


@pytest.mark.parametrize("is_warm", [False, True])
async def test_each_check_stands_alone_even_after_a_crash_or_a_cancellation(setup, is_warm):
    async with warm_judge(setup, filled("sorry")) as (judge, document):
        check = partial(judge.check, warm=document if is_warm else None)
        with anyio.move_on_after(0.3):
            await check("#eval IO.sleep 100000\n")
        assert not (await check("#eval (IO.Process.exit 3 : IO Unit)\n")).intact
        assert statuses(await check(filled("exact unfinished")))["goal"] == Status.CONDITIONAL
        assert statuses(await check(filled("native_decide")))["goal"] == Status.FORBIDDEN
        assert not (await check(filled("exact nothing"))).intact
        repaired = await check(filled("rfl").replace("exact nothing", "rfl"))
    assert repaired.intact and statuses(repaired)["example"] == Status.CONDITIONAL
    assert statuses(repaired)["broken"] == statuses(repaired)["goal"] == Status.CLEAN


async def test_an_original_whose_import_is_unknown_is_bad_input(setup):
    async with open_judge(setup, "import Nowhere\n", print) as judge:
        with pytest.raises(BadInput, match="Nowhere"):
            await judge.check("")


async def test_only_what_follows_a_change_is_elaborated_again(setup):
    stamp = "#eval show Lean.CoreM Unit from do Lean.logWarning (toString (← IO.monoNanosNow))\n"
    head = f"import Lean\n{stamp}def n := 1\n"
    original = f"{head}theorem t : 0 < n := sorry\n{stamp}"
    async with warm_judge(setup, original) as (judge, document):
        first = await judge.check(original.replace("sorry", "by decide"), document)
        second = await judge.check(original.replace("sorry", "Nat.one_pos"), document)
        continued = await judge.check(f"{head}  + 1\ntheorem t : 0 < n := by decide\n", document)
    assert first.accepted and second.accepted
    assert [one.text == other.text for one, other in zip(first.messages, second.messages, strict=True)] == [True, False]
    assert statuses(continued) == {"n": Status.CHANGED, "t": Status.CHANGED}


async def test_examples_before_the_first_change_are_found_again(setup):
    head = 'macro "check" : command => `(example : True := trivial)\ncheck\n'
    head += "example : 1 = 1 := rfl\nopen Nat in example : 2 = 2 := rfl\n"
    async with warm_judge(setup, f"{head}theorem t : True := sorry") as (judge, document):
        verdict = await judge.check(f"{head}theorem t : True := trivial", document)
    assert verdict.accepted and [each.name for each in verdict.declarations].count("example") == 3


async def test_kept_processes_judge_each_file_by_itself(tmp_path):
    async def judged(name, original, solution):
        async with open_judge(await setup_file(tmp_path / name, print), original, print, spares=spares) as judge:
            verdict = await judge.check(solution)
        return verdict.accepted, {child.pid for child in psutil.Process().children()} - others

    spares, others = Spares(), {child.pid for child in psutil.Process().children()}
    one, two = "def n := 1\ntheorem t : n = 1 := ", "def n := 2\ntheorem u : n = 2 := "
    accepted, kept = await judged("A.lean", one + "sorry", one + "rfl")
    assert accepted and len(kept) == 2
    assert await judged("B.lean", two + "sorry", two + "rfl") == (True, kept)
    assert await judged("C.lean", two + "sorry", two + "by have := t; rfl") == (False, kept)
    for pid in kept:
        psutil.Process(pid).kill()
    assert (await judged("D.lean", one + "sorry", one + "rfl"))[0]
    other = "import Std.Data.HashMap\n" + one
    assert (await judged("E.lean", other + "sorry", other + "rfl"))[0]
    await spares.aclose()
    assert {child.pid for child in psutil.Process().children()} <= others
