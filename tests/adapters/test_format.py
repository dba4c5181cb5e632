import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters import front_matter
from adapters.adapter import Adapter
from adapters.checks import check_candidate
from adapters.edits import Change, Edit, apply, skill
from adapters.errors import AdapterError
from adapters.history import History
from swarm.find_adapter import find_adapter

MANIFEST = """format = 1
name = "small"
[[learnable]]
paths = "skills/*/*"
max_bytes = 100
max_files = 2
[[learnable]]
paths = "coordination.toml"
max_bytes = 100
ranges = { "search.depth" = [1, 9] }
"""
SMALL = Adapter({"adapter.toml": MANIFEST, "ADAPTER.md": "Fixed.", "coordination.toml": "# why\n[search]\ndepth = 2\n"})


class Search(msgspec.Struct, forbid_unknown_fields=True):
    depth: int = 5


def test_an_adapter_comes_back_from_disk_with_the_same_digest(tmp_path):
    adapter = apply(SMALL, [Edit("", skill("first", "It says: «yes»", "Prose.", "[[steps]]\ndepth = 3"))])
    History(tmp_path).put_in_place(adapter)
    (tmp_path / "CARD.md").write_text("not a part")
    loaded = Adapter.load(tmp_path)
    assert loaded.digest == adapter.digest != SMALL.digest
    assert [(s.name, s.description, s.steps(Search)) for s in loaded.skills] == [
        ("first", "It says: «yes»", [Search(3)])
    ]
    assert (loaded.section("search", Search), loaded.section("absent", Search)) == (Search(2), Search(5))


@pytest.mark.parametrize(
    "head", ["description: a b", 'description: "a b"', "description: >-\n  a\n  b", "description: a\n b"]
)
def test_front_matter_is_read_in_each_way_that_yaml_writes_text(head):
    assert front_matter.split(f"---\n{head}\nmetadata:\n  name: x\n---\nBody", "")[0]["description"] == "a b"


@given(st.text(min_size=1).filter(str.strip))
def test_any_description_survives_front_matter(description):
    fields, prose = front_matter.split(front_matter.join("n", description, "Body"), "")
    assert (fields, prose) == ({"name": "n", "description": " ".join(description.split())}, "Body")


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("adapter.toml", b'format = 2\nname = "x"', "reads only 1"),
        ("adapter.toml", b"format = ", "not valid TOML"),
        ("ADAPTER.md", b"\xff\xfe", "not UTF-8"),
        ("skills/a/SKILL.md", b"no head", "skills/a/SKILL.md must begin"),
        ("skills/a/steps.toml", b"", "skills/a/SKILL.md is missing"),
        ("coordination.toml", b"[search]\ndpeth = 1", r"\[search\].*dpeth"),
    ],
)
def test_a_broken_adapter_is_refused_with_the_cause(tmp_path, path, data, cause):
    History(tmp_path).put_in_place(SMALL)
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_bytes(data)
    with pytest.raises(AdapterError, match=cause):
        adapter = Adapter.load(tmp_path)
        assert adapter.skills or adapter.section("search", Search)


def test_a_link_in_an_adapter_is_refused(tmp_path):
    History(tmp_path / "a").put_in_place(SMALL)
    (tmp_path / "private").write_text("mine")
    (tmp_path / "a/note.md").symlink_to(tmp_path / "private")
    with pytest.raises(AdapterError, match="link"):
        Adapter.load(tmp_path / "a")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([Change("append", "ADAPTER.md", "more")], "not learnable"),
        ([Change("delete", "ADAPTER.md")], "not learnable"),
        ([Change("append", "adapter.toml", "# more")], "not learnable"),
        ([Change("write", "skills/../../escape", "")], "not a plain relative path"),
        ([Change("write", "/skills/a/b", "")], "not a plain relative path"),
        (skill("a", "d", "x" * 100), "over the limit of 100"),
        ([*skill("a", "d", "", "#"), *skill("b", "d", "")], "limit of 2 files"),
        (skill("a", "d", "", "[["), "not valid TOML"),
        ([Change("set", "coordination.toml", "10", "search.depth")], "from 1 to 9"),
        ([Change("set", "coordination.toml", "1", "search.other")], "search.other is not learnable"),
        ([Change("set", "coordination.toml", "1", "search.depth.x")], "not a table"),
        ([Change("replace", "coordination.toml", "", "absent")], "does not contain"),
    ],
)
def test_a_change_outside_the_manifest_is_refused(changes, cause):
    with pytest.raises(AdapterError, match=cause):
        check_candidate(SMALL, apply(SMALL, [Edit("", tuple(changes))]))


def test_setting_a_key_keeps_the_comments():
    changed = apply(SMALL, [Edit("", (Change("set", "coordination.toml", "7", "search.depth"),))])
    check_candidate(SMALL, changed)
    assert changed.files["coordination.toml"] == "# why\n[search]\ndepth = 7\n"


def test_bare_has_no_skills_and_an_unknown_name_lists_the_known():
    assert find_adapter("bare").skills == ()
    with pytest.raises(AdapterError, match="bare, default"):
        find_adapter("absent")


def test_training_cannot_change_how_work_is_counted():
    bare = find_adapter("bare")
    check_candidate(bare, apply(bare, [Edit("", (Change("set", "coordination.toml", "3", "prover.choices"),))]))
    with pytest.raises(AdapterError, match=r"explorer\.effort is not learnable"):
        check_candidate(bare, apply(bare, [Edit("", (Change("set", "coordination.toml", "0", "explorer.effort"),))]))
