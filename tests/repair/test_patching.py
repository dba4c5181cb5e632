from hypothesis import given
from hypothesis import strategies as st

from lean_project.patching import composed, moved
from lean_project.source import Edit, edited

words = st.text("ab∀\n", max_size=12)


@st.composite
def edits_of(draw, text):
    places = [len(text.decode()[:count].encode()) for count in range(len(text.decode()) + 1)]
    bounds = sorted(draw(st.lists(st.sampled_from(places), max_size=8, unique=True)))
    pairs = zip(bounds[::2], bounds[1::2], strict=False)
    return [Edit(start, draw(st.sampled_from([start, stop])), draw(words)) for start, stop in pairs]


@given(words, st.data())
def test_composed_edits_do_what_one_after_the_other_does(original, data):
    text = original.encode()
    first = data.draw(edits_of(text))
    second = data.draw(edits_of(edited(text, first)))
    assert edited(text, composed(text, first, second)) == edited(edited(text, first), second)


@given(words, st.data())
def test_a_byte_outside_the_edits_is_found_where_it_moved(original, data):
    text = original.encode()
    edits = data.draw(edits_of(text))
    kept = [at for at in range(len(text)) if not any(edit.start <= at < edit.stop for edit in edits)]
    assert [edited(text, edits)[moved(edits, at)] for at in kept] == [text[at] for at in kept]
