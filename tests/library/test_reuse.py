import pytest
from msgspec.structs import replace

from lemma_store.records import Use
from swarm.find_adapter import find_adapter
from swarm.reuse.failures import FailedSearches
from swarm.script import Scripts
from swarm.workers.citer import Citer
from swarm.workers.librarian import Librarian
from swarm.workers.steps import steps_of
from tests.library.samples import DEFINITIONS, THEOREM, renamed, stock


async def consult(board, node, worker=None):
    for move in list((worker or Librarian(board)).moves(node)):
        if node.is_open:
            await move.run()


async def test_a_proof_is_stored_with_its_dependencies_axioms_toolchain_and_origin(open_board, library, toolchain):
    key, helper_key = await stock(open_board)
    stored = library.get(key)
    assert stored.uses == (Use("size_join", helper_key),)
    assert "propext" in stored.axioms
    assert (stored.toolchain, stored.origin[-12:]) == (toolchain.version, "File.lean:19")
    assert any("size_join" in example.premises for example in library.examples(5))


@pytest.mark.parametrize(
    "text",
    [
        DEFINITIONS + THEOREM,
        renamed(DEFINITIONS + THEOREM),
        DEFINITIONS + "end First\n" + THEOREM.replace("Chain", "First.Chain").replace("(mirror", "(First.mirror"),
        DEFINITIONS + THEOREM.replace("xs", "ih"),
        DEFINITIONS + "example : ∀ {β : Type} (c : Chain β), (mirror c).size = c.size := sorry",
        DEFINITIONS + "theorem size_join : True := trivial\n" + THEOREM,
    ],
    ids=["same", "renamed", "outside", "variable named as in the script", "not introduced", "helper's name taken"],
)
async def test_a_proof_and_its_helper_are_replayed_in_another_file(open_board, library, text):
    await stock(open_board)
    async with open_board(text) as (board, hole):
        await consult(board, hole)
        assert hole.state == "proved"
        assert [node.origin is not None for node in (hole, *Scripts().lemmas(hole))] == [True, True]


async def test_a_helper_is_replayed_for_a_hole_that_has_more_hypotheses_introduced(open_board):
    async with open_board("example : ∀ n : Nat, 1 < n → 0 < n := sorry") as (board, hole):
        await board.attempt(hole, "intro n h\nomega", by="test")
    async with open_board("example (k : Nat) (big : 1 < k) : 0 < k := sorry") as (board, hole):
        await consult(board, hole)
        assert Scripts().of(hole) == "revert k big\nintro n h\nomega"


async def test_nothing_is_served_about_a_changed_definition(open_board):
    await stock(open_board)
    async with open_board(DEFINITIONS.replace("xs.size + 1", "xs.size + 2") + THEOREM) as (board, hole):
        await consult(board, hole)
        assert (hole.state, hole.tried, board.lemmas) == ("open", {}, [])


@pytest.mark.parametrize(
    "goal",
    ["(tie (mirror c) c).len = (mirror c).len + c.len", "c.len + c.len = (tie c c).len"],
)
async def test_an_instance_of_a_stored_lemma_is_closed_by_it(open_board, goal):
    await stock(open_board)
    async with open_board(renamed(DEFINITIONS) + f"example (c : Rope Bool) : {goal} := sorry") as (board, hole):
        await consult(board, hole)
        assert hole.state == "proved"
        assert Scripts().of(hole).endswith("apply size_join")


async def test_related_lemmas_are_served_and_replayed_only_when_used(open_board):
    await stock(open_board)
    text = DEFINITIONS + "example (c : Chain Nat) : c.size ≤ (join c c).size := sorry"
    async with open_board(text) as (board, hole):
        await consult(board, hole)
        assert [(lemma.name, lemma.is_citable, lemma.tried) for lemma in board.lemmas] == [("size_join", True, {})]
        await board.attempt(hole, "simp [size_join]", by="test", lemmas=board.lemmas)
        assert hole.is_open
        await consult(board, board.lemmas[0])
        assert hole.state == "proved"


@pytest.mark.parametrize(
    "forged",
    [
        {"statement": ": False", "script": "sorry"},
        {"script": "native_decide"},
        {"script": "run_tac pure ()"},
        {"script": "trivial\naxiom bad : False"},
        {"statement": ": True := trivial\naxiom bad : False\ntheorem other : True"},
    ],
)
async def test_a_forged_helper_proves_nothing(open_board, library, forged):
    _, helper_key = await stock(open_board)
    library.add(replace(library.get(helper_key), **forged))
    async with open_board(DEFINITIONS + THEOREM) as (board, hole):
        await consult(board, hole)
        assert hole.is_open
        assert not any(lemma.is_citable for lemma in board.lemmas)


@pytest.mark.parametrize(
    ("goal", "tried"),
    [("c.size ≤ (join c c).size", {"library/rewrite": 1}), ("(join c c = c) ∨ c.size = c.size", {})],
)
async def test_a_stored_rule_is_cited_early_but_only_where_it_can_apply(open_board, goal, tried):
    await stock(open_board)
    async with open_board(DEFINITIONS + f"example (c : Chain Nat) : {goal} := sorry") as (board, hole):
        await consult(board, hole)
        await consult(board, hole, Citer(board, steps_of(find_adapter("default"))))
        assert hole.tried == tried
        assert [lemma.name for route in hole.routes for lemma in route.lemmas] == ["size_join"] * len(tried)


async def test_a_theorem_is_stored_with_how_tactics_may_take_it(open_board, library):
    uses = {
        "(a : Nat) : a + 0 = a": "rewrite",
        "(a b : List Nat) : (a ++ b).length = a.length + b.length": "rewrite",
        "(a b : Nat) : a + b = b + a": "permutation",
        "(a : Nat) : a = a + 0": "instance",
        "(a : Nat) : (if a = 0 then 0 else a) = a": "instance",
        "(a b : Nat) (h : a < b) : a ≤ b": "fact",
        "(a b c : Nat) (h : a < b) (k : b < c) : a < c": "law",
    }
    async with open_board("".join(f"example {statement} := sorry\n" for statement in uses)) as (board, *holes):
        for hole in holes:
            await board.attempt(hole, "grind", by="test")
    assert [library.get(hole.key).use for hole in holes] == list(uses.values())


@pytest.mark.parametrize(
    ("old", "new", "is_mended"),
    [("xs.size + 1", "xs.size + 2", False), ("| .nil, ys => ys", "| .nil, ys => ys.casesOn ys fun _ _ => ys", True)],
)
async def test_after_a_change_the_old_proof_is_only_a_guess_that_lean_checks(open_board, old, new, is_mended):
    await stock(open_board)
    async with open_board(DEFINITIONS.replace(old, new) + THEOREM) as (board, hole):
        librarian = Librarian(board)
        for _ in range(2):
            await consult(board, hole, librarian)
        [helper] = board.lemmas
        assert hole.is_open and not helper.is_citable and hole.routes[0].lemmas == [helper]
        for _ in range(2):
            await consult(board, helper, librarian)
        assert hole.is_open == bool(helper.routes[0].gaps) == is_mended
        assert hole.origin is helper.origin is None


async def test_a_proof_is_followed_for_the_same_statement_about_another_type(open_board):
    text = "def twice (xs : List Nat) := xs ++ xs\nexample (xs : List Nat) : (twice xs).length % 2 = 0 := sorry"
    async with open_board(text) as (board, hole):
        statement = "(xs : List Nat) : (twice xs).length = 2 * xs.length"
        helper = await board.propose(statement, near=hole, name="length_twice", by="test")
        await board.attempt(helper, "grind [twice]", by="test")
        await board.attempt(hole, "simp [length_twice]", by="test", lemmas=[helper])
    async with open_board(text.replace("Nat", "String")) as (board, hole):
        librarian = Librarian(board)
        for _ in range(4):
            await consult(board, board.lemmas[0] if board.lemmas else hole, librarian)
        assert hole.state == "proved" and "List String" in board.lemmas[0].helper.signature


async def test_a_refutation_is_remembered_and_checked_again(open_board, library):
    text = "example (n : Nat) : n < 3 := sorry"
    async with open_board(text) as (board, hole):
        await board.refute(hole, "exact fun h => absurd (h 3) (by decide)", counterexample="n = 3", by="test")
    async with open_board(text) as (board, hole):
        await consult(board, hole)
        assert (hole.state, hole.counterexample) == ("refuted", "n = 3")
    library.database.execute("UPDATE refutations SET record = replace(record, 'h 3', 'h 2')")
    async with open_board(text) as (board, hole):
        await consult(board, hole)
        assert hole.is_open


async def test_a_proof_that_fails_in_place_is_forgotten(open_board, library):
    key, _ = await stock(open_board)
    async with open_board(DEFINITIONS + THEOREM) as (board, hole):
        board.refused.add(hole.hole)
    assert library.get(key) is None


async def test_a_failed_search_is_skipped_until_it_has_more_to_work_with(open_board):
    goal = "example (c : Chain Nat) : c.size ≤ (join c c).size := sorry"

    async def is_skipped(text=DEFINITIONS + goal, seconds=10, **settings):
        async with open_board(text, **settings) as (board, hole):
            return await FailedSearches(board, seconds).among([hole]) == [hole]

    async with open_board(DEFINITIONS + goal) as (board, hole):
        await board.attempt(hole, "rfl", by="test")
        await FailedSearches(board, 10).remember([hole], spent=10)
    assert await is_skipped()
    assert await is_skipped("-- a comment\n" + DEFINITIONS + goal, seconds=5)
    assert not await is_skipped(seconds=11)
    assert not await is_skipped(seed=1)
    assert not await is_skipped(DEFINITIONS + "theorem t (c : Chain Nat) : join .nil c = c := rfl\n" + goal)
    await stock(open_board)
    assert not await is_skipped()
