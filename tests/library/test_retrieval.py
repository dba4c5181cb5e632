import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lean_project.premises import Entry
from swarm.retrieval.block import LEFT, Block
from swarm.retrieval.corpus import Corpus
from swarm.retrieval.ranking import rank_for_goal, rank_for_text
from swarm.retrieval.search import search
from swarm.workers.indexer import Indexer
from tests.library.samples import DEFINITIONS, renamed, stock

NAMES = st.sampled_from(["", "a", "Nat.add_comm", "List.map_map"])
ENTRIES = st.lists(
    st.builds(
        Entry,
        NAMES,
        st.lists(st.integers(0, 4000) | st.integers(), max_size=6).map(tuple),
        premises=st.lists(NAMES, max_size=3).map(tuple),
    ),
    max_size=6,
)


def entry(name, *features, premises=()):
    return Entry(name, tuple(feature << 8 | LEFT for feature in features), premises=premises)


@given(ENTRIES, ENTRIES, ENTRIES)
def test_any_theorems_survive_the_cache_and_rank_without_repeats(imported, nearby, goals):
    named = [each for each in imported if each.name]
    far = Corpus(Block.decode(Block.of(named).encode()))
    near = Corpus(Block.of(nearby), far)
    for ranked in (
        rank_for_text("add map", [], far, near, 9),
        *(rank_for_goal(Block.of([g]), far, near, 9) for g in goals),
    ):
        assert len(set(ranked)) == len(ranked)
        assert set(ranked) <= {each.name for each in named + nearby} - {""}


def test_taking_rows_keeps_each_rows_own_features_and_premises():
    entries = [entry("a", 1), entry("b", 2, 3, premises=("a",)), entry("c", 4, premises=("a", "b"))]
    assert Block.of(entries).take(np.array([2, 0])).encode() == Block.of([entries[2], entries[0]]).encode()


def test_the_ranking_learns_from_a_proof_of_a_similar_goal():
    imported = Corpus(Block.of([entry(f"t{n}", 1, 100 + n) for n in range(50)] + [entry("unlikely", 7, 8)]))
    goal = Block.of([entry("", 1, 2, 3)])
    taught = Corpus(Block.of([entry("", 1, 2, 3, premises=("unlikely",))]), imported)
    assert "unlikely" not in rank_for_goal(goal, imported, Corpus(Block.of([]), imported), 16)
    assert "unlikely" in rank_for_goal(goal, imported, taught, 16)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("Nat.add_comm", "Nat.add_comm"),
        ("list reverse append", "List.reverse_append"),
        ("n ≤ n + k", "Nat.le_add_right"),
    ],
)
async def test_imported_theorems_are_found_by_name_words_or_signs(open_board, query, wanted):
    async with open_board("example (a b : Nat) : a ≤ b + a := sorry") as (board, hole):
        hits = await search(board, query, hole, 5)
    assert (wanted, "import") in [(hit.name, hit.source) for hit in hits]


async def test_one_search_covers_the_file_and_the_library_and_gives_only_what_is_proved(open_board):
    await stock(open_board)
    text = renamed(DEFINITIONS) + (
        "theorem nil_tie (c : Rope α) : tie .nil c = c := rfl\n"
        "theorem tie_nil (c : Rope α) : tie c .nil = c := sorry\n"
        "example (c : Rope Nat) : c.len ≤ (tie (tie .nil c) .nil).len := sorry\n"
        "theorem later (c : Rope α) : tie .nil c = c := rfl\n"
    )
    async with open_board(text) as (board, _, hole):
        sources = {hit.name: hit.source for hit in await search(board, "", hole, 16)}
        assert (sources["nil_tie"], sources["size_join"]) == ("file", "library")
        assert not {"tie_nil", "later"} & set(sources)
        assert [lemma.state for lemma in board.lemmas] == ["proved"]


async def test_the_premises_slot_is_empty_until_a_move_has_loaded_the_index(open_board):
    text = "open List\nexample (xs ys : List Nat) : (xs ++ ys).reverse.length = ys.length + xs.length := sorry"
    async with open_board(text) as (board, hole):
        indexer = Indexer(board)
        assert not list(indexer.moves(hole))
        assert await board.sources["premises"](hole) == []
        await next(indexer.moves(hole)).run()
        assert {"length_reverse", "length_append"} <= {p.text for p in await board.sources["premises"](hole)}


async def test_a_goal_about_the_files_own_functions_alone_never_loads_the_index(open_board):
    async with open_board(DEFINITIONS + "example (c : Chain α) : mirror (mirror c) = c := sorry") as (board, hole):
        indexer = Indexer(board)
        assert await board.sources["premises"](hole) == []
        assert not list(indexer.moves(hole))
