import codecs
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lean_project.errors import BadInput
from lean_project.source import Edit, Source, check_writable, edited, write_atomically

FILLER = st.lists(st.sampled_from(["a", " ", "\n", "\r\n", "\r", "é", "𝓍", "\t", "--"]), max_size=8).map("".join)


@given(st.booleans(), st.lists(FILLER, min_size=2, max_size=6), st.sampled_from(["", "omega", "a\n  b\n", "⟨𝓍⟩"]))
def test_no_byte_outside_an_edit_changes(has_mark, pieces, fill):
    pieces = [(codecs.BOM_UTF8 if has_mark and not index else b"") + p.encode() for index, p in enumerate(pieces)]
    source = Source(b"sorry".join(pieces))
    edits = [Edit(*match.span(), fill) for match in re.finditer(b"sorry", source.text)]
    fill_pattern = re.escape(fill.encode()).replace(b"\\\n", b"\r?\n")
    assert re.fullmatch(fill_pattern.join(map(re.escape, pieces)), source.with_edits(edits).raw)
    if fill:
        assert source.with_edits(edits).text == edited(source.text, edits)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [(b"x\r\n?\r\n", b"x\r\na\r\nb\r\n"), (b"x\r\n?", b"x\r\na\r\nb"), (b"x\r\n?\n", b"x\r\na\nb\n"), (b"?", b"a\nb")],
)
def test_new_lines_end_like_the_line_that_they_are_on(raw, expected):
    place = Source(raw).text.index(b"?")
    assert Source(raw).with_edits([Edit(place, place + 1, "a\nb")]).raw == expected


def test_writing_follows_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "Real.lean", tmp_path / "Link.lean"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    assert write_atomically(link, b"new", expected=b"old")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o640)
    assert sorted(tmp_path.iterdir()) == [link, real]


def test_a_file_that_changed_is_not_overwritten(tmp_path):
    path = tmp_path / "File.lean"
    path.write_bytes(b"the user's")
    assert not write_atomically(path, b"ours", expected=b"old")
    assert path.read_bytes() == b"the user's"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        check_writable(tmp_path / "nowhere" / "Out.lean")
