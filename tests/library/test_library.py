import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemma_store.database import StoreError
from lemma_store.exchange import BadExport, export_lines, import_file
from lemma_store.library import MAX_CLOSURE, Library
from lemma_store.records import Context, Example, Failure, Lemma, Refutation, Use
from lemma_store.upkeep import prune, statistics


def lemma(key, *uses, **fields):
    fields = {"name": key, "statement": "True", "script": "trivial", **fields}
    return Lemma(key=key, uses=tuple(Use(use, use) for use in uses), **fields)


def library_of(*lemmas, path=None):
    library = Library(path)
    for each in lemmas:
        library.add(each)
    return library


def keys(lemmas):
    return [each.key for each in lemmas]


def test_a_closure_lists_each_dependency_once_and_before_its_users():
    library = library_of(lemma("a"), lemma("b", "a"), lemma("c", "a"), lemma("d", "b", "c"))
    assert keys(library.closure("d")) == ["a", "b", "c", "d"]


def test_a_proof_never_replaces_one_that_it_rests_on():
    library = library_of(lemma("a"), lemma("b", "a"), lemma("a", "b"), lemma("a", "a"))
    assert keys(library.closure("b")) == ["a", "b"]


def test_a_missing_circular_or_endless_dependency_gives_no_closure():
    chain = [lemma(f"c{n}", f"c{n + 1}") for n in range(MAX_CLOSURE)] + [lemma(f"c{MAX_CLOSURE}")]
    library = library_of(lemma("orphan", "gone"), lemma("x", "y", "gone"), lemma("y", "x"), *chain)
    assert [library.closure(key) for key in ("orphan", "x", "y", "c0")] == [None] * 4
    assert len(library.closure("c1")) == MAX_CLOSURE


@pytest.mark.parametrize("record", ["'{'", "'[]'", "x'ff00'", "CAST(x'22ff22' AS TEXT)", "7"])
def test_a_corrupt_row_is_skipped_pruned_or_replaced(record):
    library = library_of(lemma("a"), lemma("b"), lemma("c"))
    library.database.execute(f"UPDATE lemmas SET record = {record} WHERE key < 'c'")
    assert library.get("a") is None
    assert keys(library.search("true", 9)) == ["c"]
    assert statistics(library).lemmas == 3
    library.add(lemma("a"))
    prune(library)
    assert library.get("a") == lemma("a")


def test_a_failure_counts_only_for_the_same_searcher_and_no_more_time():
    library = Library(None)
    library.add_failure(Failure("k", "default", 30))
    library.add_failure(Failure("k", "default", 5))
    asked = [("k", "default", 30), ("k", "default", 10), ("k", "default", 31), ("k", "other", 1), ("j", "default", 1)]
    assert [who in library.failed_searchers(key, seconds) for key, who, seconds in asked] == [
        True,
        True,
        False,
        False,
        False,
    ]
    library.add(lemma("k"))
    assert not library.failed_searchers("k", 1)


@pytest.mark.parametrize(
    ("query", "first"),
    [("Nat.add_comm", "1"), ("≤", "2"), ("_ <= _ + _", "2"), ("reverse ++", "3"), ("toList unheard", "3")],
)
def test_text_search_copes_with_names_and_signs(query, first):
    library = library_of(
        lemma("1", name="Nat.add_comm", statement="∀ a b : Nat, a + b = b + a"),
        lemma("2", name="grows", statement="∀ a b : Nat, a ≤ a + b"),
        lemma("3", name="t", statement="(xs.toList ++ ys).reverse = zs"),
    )
    assert library.search(query, 5)[0].key == first


@given(st.text(min_size=1).filter(lambda text: "\0" not in text))
def test_any_text_is_a_query_and_finds_the_lemma_of_that_name(text):
    assert keys(library_of(lemma("k", name=text, statement=text)).search(text, 5)) == ["k"]


def test_lemmas_are_found_by_shape_and_by_topic_with_the_useful_first():
    library = library_of(*(lemma(key, shape=key * 2, topics=("rev",)) for key in "abc"), lemma("d", topics=("len",)))
    library.count_hit("a")
    assert keys(library.shaped("bb")) == ["b"]
    assert keys(library.about(["rev", "other"])) == ["a", "c", "b"]


def test_pruning_keeps_what_the_kept_lemmas_need():
    needed, spare = Context("A.lean", "def a := 1"), Context("B.lean", "def b := 1")
    library = library_of(lemma("a", context=needed.digest), lemma("old", context=spare.digest), lemma("b", "a"))
    library.put(needed)
    library.put(spare)
    prune(library, keep=1)
    assert keys(library.select(Lemma)) == ["a", "b"]
    assert list(library.select(Context)) == [needed]
    prune(library, unused_days=0)
    assert library.search("true", 5) == []


def exported(tmp_path):
    library = library_of(lemma("a", statement="1 ≤ 2\n"), lemma("b", "a"))
    for record in (Context("A.lean", "open Nat"), Refutation("r", "n = 0", "decide"), Example("a", (1,), ("p",))):
        library.put(record)
    (tmp_path / "out.jsonl").write_bytes(b"".join(export_lines(library)))
    return tmp_path / "out.jsonl"


def test_an_export_imports_to_the_same_library_and_only_once(tmp_path):
    path, library = exported(tmp_path), Library(None)
    assert [import_file(library, path), import_file(library, path)] == [2, 0]
    assert b"".join(export_lines(library)) == path.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data + b'{"type": "lemma", "key": 1}\n', ":7: "),
        (lambda data: data[:-9], ":6: "),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "version 2"),
        (lambda data: b"", ":1: "),
    ],
)
def test_a_bad_export_adds_nothing(tmp_path, spoil, message):
    path, library = exported(tmp_path), Library(None)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BadExport, match=message):
        import_file(library, path)
    assert statistics(library).lemmas == 0


def test_a_run_goes_on_in_memory_when_its_file_fails(tmp_path):
    reports = []
    library_of(lemma("a"), path=tmp_path / "a.db").close()
    strict, forgiving = Library(tmp_path / "a.db"), Library(tmp_path / "a.db", reports.append)
    for library in (strict, forgiving):
        library.database.execute("PRAGMA query_only = true")
    with pytest.raises(StoreError, match="readonly"):
        strict.add(lemma("b"))
    forgiving.add(lemma("b"))
    forgiving.add(lemma("c", "b"))
    assert keys(forgiving.closure("c")) == ["b", "c"]
    assert len(reports) == 1
    assert keys(strict.select(Lemma)) == ["a"]
