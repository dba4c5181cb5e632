import pytest

from lean_project.errors import BadInput


async def test_only_real_sorrys_are_holes(opened):
    text = '-- sorry\ndef word := "sorry"\nmacro "later" : tactic => `(tactic| sorry)\ntheorem t : 1 = 1 := by sorry\n'
    async with opened(text) as document:
        assert [(hole.name, hole.line) for hole in document.holes] == [("t", 4)]


async def test_offsets_count_bytes(opened):
    async with opened("theorem t (𝓍 : Nat) : 𝓍 ≤ 𝓍 := /- 🙂 -/ sorry") as document:
        [gap] = [hole.gap for hole in document.holes]
        assert document.source.text[gap.start : gap.stop] == b"sorry"


async def test_a_sorry_for_data_has_no_goal(opened):
    async with opened("def size : Nat := sorry") as document:
        [hole] = document.holes
        assert hole.gap.goals == [] and "data" in hole.gap.obstacle


async def test_a_sorry_that_several_goals_reach_has_them_all(opened):
    async with opened("theorem t (n : Nat) : n + 0 = n := by cases n <;> sorry") as document:
        [hole] = document.holes
        assert [goal.text.splitlines()[-1] for goal in hole.gap.goals] == ["⊢ 0 + 0 = 0", "⊢ n + 1 + 0 = n + 1"]


@pytest.mark.parametrize("proof", ["by sorry", "sorry"])
async def test_a_goal_cannot_see_its_own_theorem(opened, proof):
    async with opened(f"opaque f : Nat → Nat\n@[simp] theorem t (n : Nat) : f n = 0 := {proof}") as document:
        [goal] = document.holes[0].gap.goals
        assert [(await document.run(goal, tactic)).outcome for tactic in ("simp", "exact t n")] == ["failed"] * 2


async def test_a_sorry_behind_a_macro_is_noticed(opened):
    async with opened('macro "later" : tactic => `(tactic| sorry)\ntheorem t : False := by later') as document:
        assert [command.name for command in document.commands if command.hides_sorry] == ["t"]


async def test_files_with_the_same_imports_share_a_server(opened):
    async with opened("example : True := sorry") as first, opened("example : 1 = 1 := sorry") as second:
        assert first.server is second.server
        async with opened("import Init.Core\nexample : True := sorry") as third:
            assert third.server is not first.server


async def test_a_missing_import_is_bad_input_in_leans_words(opened):
    with pytest.raises(BadInput, match=r"File.lean:1:0: error: unknown module prefix 'Nowhere'"):
        async with opened("import Nowhere\nexample : True := sorry"):
            pass
