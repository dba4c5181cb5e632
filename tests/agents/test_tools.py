"""The tools in process, on the real Lean."""

import msgspec

from lemma_store import events
from swarm.forgetting import forget
from swarm.tools.catalogue import TOOLS, team_tools
from tests.agents.problem import (
    APPEND,
    BY_APPEND,
    BY_MIRROR,
    BY_TWICE,
    DEFINITIONS,
    MAIN,
    MIRROR,
    SKETCH,
    STATEMENT,
    TWICE,
    WHOLE,
    number,
)


def test_the_tools_have_their_contracted_names():
    names = "goals check step auto plan refute search pull say track commit recall note"
    assert [tool.schema.name for tool in TOOLS] == names.split()


async def test_a_whole_file_from_a_model_is_read_as_lemmas_and_a_proof(room):
    async with room() as here:
        ann = here.agent("ann")
        reply = await ann("check", code=f"import Mathlib\nopen Nat in\n{DEFINITIONS}\ndef extra := 1\n{WHOLE}")
        assert reply.count("is proved") == 4
        assert "Defined `extra`" in reply
        assert "mirror`" not in reply
        assert await here.statuses() == ["proved"]


async def test_agents_share_a_sketch_and_each_hears_only_what_concerns_it(room):
    async with room() as here:
        ann, bob, eve = map(here.agent, ("ann", "bob", "eve"))
        sketch = await ann("check", code=SKETCH)
        append, mirror, twice = (number(f"total_{name}", sketch) for name in ("append", "mirror", "twice"))
        assert f"You now hold #{mirror}" in await bob("goals")
        assert "held by bob" in await eve("plan", action="claim", goal=mirror)
        await ann("say", text="use total_append", to=mirror)
        await ann("say", text="hello eve", to="eve")
        heard = await bob("check", code=BY_MIRROR)
        assert "use total_append" in heard
        assert "hello eve" not in heard
        assert f"needs #{append}" in heard
        assert "cycle" in await eve("plan", action="link", goal=append, lemmas=["total_mirror"])
        assert (await ann("check", code=BY_APPEND, goal=append)).count("total_append") == 1, "it is not told twice"
        assert "total_mirror (xs : List Nat) : total (mirror xs) = total xs is proved" in await eve("track")
        assert BY_APPEND in await eve("pull", name="total_append")
        await eve("plan", action="claim", goal=twice)
        await eve("commit", subgoal="plain simp", status="failed")
        await eve("plan", action="release", text="needs omega")
        handed = await bob("plan", action="claim", goal=twice)
        assert "needs omega failed: plain simp" in handed
        assert "total_all is proved" in await bob("check", code=BY_TWICE)
        assert await here.statuses() == ["proved"]
        called = [event.tool for event in here.seen if isinstance(event, events.ToolCalled) and event.by == "eve"]
        assert called == ["plan", "plan", "track", "pull", "plan", "commit", "plan"]


async def test_a_false_lemma_is_refuted_only_by_a_proof_and_its_correction_keeps_its_name(room):
    async with room() as here:
        ann = here.agent("ann")
        wrong = number("total_twice", await ann("check", code=TWICE.replace("2 *", "3 *") + "sorry"))
        assert "does not prove" in await ann("refute", goal=wrong, proof="simp")
        assert "sorry" in await ann("refute", goal=wrong, proof="sorry")
        assert "FALSE (xs = [1])" in await ann(
            "refute", goal=wrong, proof="intro h; exact absurd (h [1]) (by decide)", counterexample="xs = [1]"
        )
        assert "(your `total_twice`) is proved" in await ann("check", code=WHOLE)
        assert await here.statuses() == ["proved"]


async def test_what_works_of_a_failed_proof_is_kept(room):
    broken = "induction xs with\n  | nil => simp [total]\n  | cons x xs ih =>\n    simp [total]\n    exact no_such ih"
    async with room() as here:
        ann = here.agent("ann")
        reply = await ann("check", code=APPEND + broken)
        assert "At `exact no_such ih`" in reply
        left = int(reply.split("just:\n#")[1].split()[0])
        assert "total_append (xs ys" in await ann("check", code="omega", goal=left)


async def test_common_habits_of_models_cost_no_more_than_the_step_they_are_in(room):
    async with room() as here:
        ann = here.agent("ann")

        async def check(code):
            return await ann("check", code=code, goal=here.bench.roots[0].id)

        reply = await check(
            "theorem a1 (n : Nat) : n < n + 2 ∧ 0 ≤ n := by\n  exact ⟨by nlinarith [sq n], by positivity⟩"
        )
        assert "tactic `nlinarith`, `positivity`" in reply
        assert "⊢ n < n + 2" in reply
        reply = await check(
            "theorem a2 : 2 = 2 := by\n  simp [\ntheorem a3 : 3 = 3 := by\n  rfl )\ntheorem a4 : 4 = 4 := rfl"
        )
        assert reply.count("cannot parse its proof") == 2
        assert "a4 is proved" in reply
        assert "a5 is proved" in await check("theorem a5 : ∀ n : Nat, n - n = 0\n  | 0 => rfl\n  | n + 1 => by omega")
        reply = await check(
            "theorem a6 (n : Nat) : n < n + 6 := by\n  have h : 0 < 6 := Nat.no_such\n  exact Nat.lt_add_of_pos_right h"
        )
        assert reply.endswith(f"⊢ 0 < 6\nYou now hold #{number('a6', reply)} a6.")
        reply = await check(f"@[simp] theorem a7 : 7 = 7 := rfl\n{MIRROR}induction xs <;> grind [mirror]")
        assert "Attributes are dropped" in reply
        assert "[ematch]" not in reply
        assert "prove just:" in reply


async def test_no_sorry_is_left_where_no_goal_reached_it(room):
    text = "theorem one : 1 = 1 := by\n  sorry\n\ntheorem two : 2 = 2 := by\n  sorry\n"
    async with room(text) as here:
        ann = here.agent("ann")
        assert "one is proved" in await ann("check", code="theorem one : 1 = 1 := by simp <;> linarith")
        assert "two is proved" in await ann("check", code="simp\nomega")
        result, solved = await here.bench.finish()
        assert result.is_complete
        assert b"sorry" not in solved.raw


async def test_an_adapters_programs_can_be_used(room, tmp_path):
    (program := tmp_path / "adapter/tools/shout").mkdir(parents=True)
    (tmp_path / "adapter/adapter.toml").write_text('format = 1\nname = "loud"\n')
    (program / "tool.toml").write_text('description = "Capitals."\n')
    (program / "run.py").write_text("print(input().upper())")
    async with room(adapter=str(tmp_path / "adapter")) as here:
        assert "shout: Capitals." in team_tools(here.team)[-1].schema.description
        assert (await here.agent("ann")("use", program="shout", text="hi")).strip() == "HI"


async def test_steps_lead_from_goal_to_goal_and_prove_the_first(room):
    async with room("theorem swap (p q : Prop) : p ∧ q → q ∧ p := by\n  sorry\n") as here:
        ann = here.agent("ann")
        reply = await ann("step", tactics="intro h\nconstructor")
        assert "h : p ∧ q\n⊢ q" in reply
        first, second = (int(line[1:]) for line in reply.splitlines() if line[1:].isdecimal())
        assert len(here.team.vacancies()) == 0, "exploring calls in no other agent"
        await ann("step", tactics="exact h.2", goal=first)
        assert "swap is proved" in await ann("check", code="by exact h.1", goal=second)
        assert await here.statuses() == ["proved"]


async def test_cheats_and_mistakes_get_their_cause_and_prove_nothing(room, tmp_path):
    cases = {
        "theorem total_all : True := trivial": "FAILED",
        f"axiom oracle : False\n{STATEMENT} := oracle.elim": "no `axiom` can be added",
        "native_decide": "not allowed",
        f'run_tac IO.FS.writeFile "{tmp_path}/ran" ""': "",
        "exact total_all xs ys": "cannot cite itself",
        "theorem bad : total = 3 := sorry": "statement of `bad` is refused",
        "theorem broken (xs : List Nat : True := by trivial": "at: theorem broken",
        "ring_nf": "cannot parse",
        "  ": "cannot parse",
        "(" * 3000: "",
    }
    async with room() as here:
        ann = here.agent("ann")
        for code, cause in cases.items():
            reply = await ann("check", code=code, goal=here.bench.roots[0].id)
            assert cause in reply
            assert "is proved" not in reply
        assert "no goal #999" in await ann("check", code="rfl", goal=999)
        assert await here.statuses() == ["open"]
    assert not (tmp_path / "ran").exists()


async def test_search_fills_the_steps_of_an_idea_and_finds_counterexamples(room):
    async with room(symbolic=True) as here:
        ann = here.agent("ann")
        here.team.policy = msgspec.structs.replace(here.team.policy, check_seconds=0)
        assert "FALSE" in await ann("refute", statement="∀ xs : List Nat, mirror xs = xs")
        lemma = number("total_append", await ann("check", code=APPEND + "sorry"))
        assert "is proved" in await ann("auto", goal=lemma, seconds=200)
        here.team.policy = msgspec.structs.replace(here.team.policy, check_seconds=200)
        assert "total_all is proved" in await ann("check", code=f"{MIRROR}sorry\n{TWICE}sorry\n{MAIN}")
        assert "List.append_assoc" in await ann("search", query="append assoc")
        assert "mirror.eq_2" in await ann("pull", name="mirror")


async def test_a_goal_that_keeps_failing_takes_more_agents_and_talk_is_limited(room):
    async with room() as here:
        ann, bob = here.agent("ann"), here.agent("bob")
        await ann("goals")
        assert here.team.vacancies() == []
        for _ in range(here.team.policy.stuck_failures):
            await ann("check", code="rfl")
        taken = await bob("goals")
        assert all(words in taken for words in ("stuck", "take another route", "ann tried `rfl`"))
        replies = [await ann("say", text="hello") for _ in range(here.team.policy.messages + 1)]
        assert ["limit" in reply for reply in replies[-2:]] == [False, True]


async def test_a_library_lemma_is_pulled_only_where_it_means_something(room):
    async with room() as here:
        await here.agent("ann")("check", code=APPEND + BY_APPEND)
    async with room() as here:
        assert BY_APPEND in await here.agent("bob")("pull", name="total_append")
    async with room("theorem other : 1 = 1 := sorry\n") as here:
        assert "total_append" not in await here.agent("bob")("search", query="total append")


async def test_notes_outlast_a_run_unless_there_is_no_library(room):
    async with room() as here:
        await here.agent("ann")("note", insight="Zebras want a stronger invariant.")
    async with room() as here:
        assert "stronger invariant" in await here.agent("bob")("recall", query="zebras")
    async with room(use_library=False) as here:
        assert "stronger invariant" not in await here.agent("bob")("recall", query="zebras")


async def test_a_name_that_the_theorem_itself_hides_still_works_in_place(room):
    async with room("def Box.big := True\ntheorem Box.Good.big : Box.big := by\n  sorry\n") as here:
        assert "is proved" in await here.agent("ann")("check", code="simp only [big]")
        assert await here.statuses() == ["proved"]


async def test_mathlibs_commonest_steps_are_put_into_core_lean(room):
    statement = "theorem t (n : Nat) : ∃ a b, n < a + b ∧ (if n = 0 then 1 else n) ≠ 0 := by\n  "
    steps = ["use n + 1, 0", "constructor", "· by_contra h", "  push_neg at h", "  omega", "split_ifs <;> omega"]
    async with room(statement + "sorry") as here:
        assert await here.agent("ann")("check", code=statement + "\n  ".join(steps)) == "#1 t is proved."
        assert await here.statuses() == ["proved"]


async def test_an_agent_outlives_the_forgetting_of_a_case_that_it_looked_at(room):
    async with room("theorem both : 1 < 2 ∧ 2 < 3 := by\n  sorry\n", symbolic=True) as here:
        ann, board = here.agent("ann"), here.bench.board
        split = await board.attempt(here.bench.roots[0], "constructor", by="search-1")
        await ann("goals", goal=split.route.subgoals[0].id)
        forget(board, [], [], lambda route: "spent", kept=0)
        assert "both is proved" in await ann("check", code="decide")
