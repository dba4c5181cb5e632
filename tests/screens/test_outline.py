from hypothesis import given
from hypothesis import strategies as st

from lemma_store import events as e
from tests.screens import stories
from tui.feed import Feed
from tui.outline import View, outline, path_to
from tui.state import RunState
from tui.widgets.rows import describe, flatten


def state_of(story):
    feed = Feed(story.journal)
    feed.catch_up()
    return feed.state


def lines(state, view=None, width=100):
    return [describe(row, state.now, width) for row in flatten(outline(state.graph, view or View()))]


def test_the_most_promising_route_comes_first_however_late_it_was_found(folder):
    shown = [line.plain for line in lines(state_of(stories.search(folder)))]
    assert "◇ induction xs" in shown[1]
    assert any("5 other routes, 1 dead" in line for line in shown)
    assert not any("buried" in line for line in shown)


def test_a_proved_goal_shows_only_the_route_that_won(folder):
    shown = "\n".join(line.plain for line in lines(state_of(stories.finish(stories.search(folder)))))
    assert "◆ induction xs" in shown
    assert "idle" not in shown


def test_the_verdict_overrules_the_search(folder):
    story = stories.Story(folder)
    goal = story.node("True", "hole", "t")
    story.close(goal, "trivial")
    story.tell(e.GoalFinished(story.file, goal, "t", 1, "open", 1.0))
    assert lines(state_of(story))[0].plain.startswith("○ t")


def test_the_clock_stands_still_between_a_run_and_its_resumption(folder):
    story = stories.Story(folder)
    story.tell(e.Notice("before"))
    story.time += 3600
    story.tell(e.RunResumed(1), e.Notice("after"))
    assert state_of(story).now == 0.5


def test_a_chain_deeper_than_the_stack_is_cut_short():
    state = RunState()
    for node in range(3000):
        state.apply(e.NodeAdded(node, "A.lean", "case" if node else "hole", "", "", "", "⊢ p"))
        state.apply(e.RouteAdded(node, node - 1, [node], "cases x", "w"))
    assert 100 < len(lines(state, View(everything=True))) < 200


ids = st.integers(0, 7)
texts = st.text(max_size=20)
any_event = st.one_of(
    st.builds(e.RouteAdded, st.integers(0, 20), ids, st.lists(ids, max_size=3), texts, texts),
    st.builds(e.RouteKilled, st.integers(0, 20), texts),
    st.builds(e.Proved, ids, st.integers(0, 20), texts, texts),
    st.builds(e.Refuted, ids, texts, texts),
    st.builds(e.Claimed, ids, texts),
    st.builds(e.Dropped, ids),
)


@given(st.lists(any_event, max_size=40), st.integers(60, 200))
def test_any_graph_even_with_cycles_fits_its_width_and_hides_no_lemma_from_search(happenings, width):
    state = RunState()
    for node in range(7):
        state.apply(e.NodeAdded(node, "A.lean", "lemma" if node else "hole", "", "", "", "⊢ p"))
    for event in happenings:
        state.apply(event)
    assert sum(state.graph.counts().values()) == 7
    for everything in (False, True):
        for line in lines(state, View(everything=everything), width):
            assert line.cell_len == width
            assert "\n" not in line.plain
    for node in state.graph.nodes.values():
        rows = flatten(outline(state.graph, View(pinned=set(path_to(node)))))
        assert any(row.branch.key[:2] == ("node", node.id) for row in rows)


def test_a_shared_node_is_unfolded_where_it_first_appears_though_it_is_shallower_further_down(folder):
    story = stories.Story(folder)
    goal, case, shared = story.node("g", "hole", "g"), story.node("case"), story.node("shared")
    story.route(goal, "constructor", case, shared)
    story.route(case, "apply h", shared)
    story.route(shared, "simp", story.node("rest"))
    rows = flatten(outline(state_of(story).graph, View(everything=True)))
    assert [(row.guide, row.branch.repeated) for row in rows if row.branch.key[:2] == ("node", shared)] == [
        ("  │   └ ", False),
        ("  └ ", True),
    ]
