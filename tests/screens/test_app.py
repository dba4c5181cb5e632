import math

import pytest

from lemma_store import events as e
from tests.screens import stories
from tui.widgets import graph_view

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("size", [(80, 24), (140, 36)], ids=["small", "wide"])
@pytest.mark.parametrize("story", [stories.search, stories.bench, stories.training], ids=lambda story: story.__name__)
async def test_each_screen_looks_as_it_did(watch, folder, snapshot, story, size):
    async with watch(story(folder), size) as watcher:
        await watcher.press("down")
        assert watcher.text == snapshot


async def test_each_steering_key_posts_its_command(watch, folder):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        await watcher.press("p", "r", "d", "n", "d", "y")
        await watcher.answer("h", "use [induction]")
        await watcher.answer("t", "simp [rev]")
        await watcher.answer("l", "∀ n : Nat, n = n")
        story.tell(e.Paused(True))
        await watcher.settle()
        assert "paused" in watcher.text
        await watcher.press("t", "escape", "p", "s", "y")
    assert story.journal.take_commands() == [
        e.Pause(),
        e.Raise(story.goal),
        e.Drop(story.goal),
        e.Hint("use [induction]", story.goal),
        e.TryTactic(story.goal, "simp [rev]"),
        e.AddLemma(story.goal, "∀ n : Nat, n = n"),
        e.Unpause(),
        e.Stop(),
    ]


async def test_a_finished_run_cannot_be_steered_but_can_be_rewound(watch, folder):
    story = stories.finish(stories.search(folder))
    async with watch(story) as watcher:
        await watcher.press("p", "r", "s", "y")
        assert "✓ rev_rev" in watcher.text
        assert "| nil => rfl" in watcher.text
        await watcher.pilot.click("#slider", offset=(70, 0))
        await watcher.settle()
        assert "○ rev_rev" in watcher.text
        assert "◀ replay" in watcher.text
        moment = watcher.app.feed.now
        await watcher.press("]")
        assert watcher.app.feed.now > moment
        await watcher.press("e")
        assert "✓ rev_rev" in watcher.text
    assert story.journal.take_commands() == []


async def test_a_live_run_can_be_rewound_and_is_then_not_steered(watch, folder):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        await watcher.press("[", "r")
        assert "◀ replay" in watcher.text
        await watcher.press("e")
        assert "● live" in watcher.text
    assert story.journal.take_commands() == []


async def test_search_brings_out_a_hidden_node_with_its_counterexample(watch, folder):
    async with watch(stories.search(folder)) as watcher:
        assert "buried5" not in watcher.text
        await watcher.answer("slash", "BURIED5")
        assert "buried5" in watcher.app.screen.node.claim
        await watcher.answer("slash", "⊢ rev xs = xs")
        assert "Counterexample" in watcher.text
        assert "xs = [0, 1]" in watcher.text
        assert "dead: a child is false" in watcher.text


async def test_a_node_shows_its_errors_and_where_the_library_had_it_from(watch, folder):
    async with watch(stories.finish(stories.search(folder))) as watcher:
        assert "omega could not prove it" in watcher.text
        await watcher.answer("slash", "rev ys ++")
        assert "from the library: Lists.lean:40" in watcher.text


async def test_the_cursor_stays_on_its_node_when_another_route_takes_the_lead(watch, folder):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        await watcher.press("down", "down", "down")
        for _ in range(3):
            cases = [story.node(f"better {number}") for number in range(4)]
            story.route(story.goal, "fun_induction rev", *cases)
            for case in cases[:3]:
                story.close(case, "rfl")
        await watcher.settle()
        assert "better 3" in watcher.text
        assert watcher.app.screen.node.id == story.cons


async def test_the_cursor_follows_the_work_until_the_reader_takes_it(watch, folder):
    story = stories.Story(folder, live=True)
    goals = [story.node(f"p {number}", "hole", f"goal{number}") for number in range(80)]
    async with watch(story, (80, 24)) as watcher:
        for goal in goals[:60]:
            story.close(goal, "rfl")
        await watcher.settle()
        await watcher.settle()
        assert "▌○ goal60" in watcher.text
        await watcher.press("up")
        story.close(goals[60], "rfl")
        await watcher.settle()
        assert "▌✓ goal59" in watcher.text


async def begin_a_layout_that_stands_still(watcher, story, monkeypatch):
    monkeypatch.setattr(graph_view, "CHEAP_LAYOUT_SECONDS", -1)
    monkeypatch.setattr(graph_view, "LAYOUT_SHARE", math.inf)
    monkeypatch.setattr(graph_view, "STEPS_A_SLICE", 0)
    story.node("True", "hole", "latecomer")
    watcher.app.screen.update()
    assert watcher.app.workers


async def test_keys_and_news_show_while_a_large_outline_is_laid_out(watch, folder, monkeypatch):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        view = watcher.app.screen.graph
        await begin_a_layout_that_stands_still(watcher, story, monkeypatch)
        before = view.cursor
        story.tell(e.Notice("meanwhile"))
        watcher.app.screen.update()
        await watcher.pilot.press("down")
        assert view.cursor == before + 1
        assert "meanwhile" in watcher.text and "latecomer" not in watcher.text
        selected = view.selected.key
        monkeypatch.setattr(graph_view, "STEPS_A_SLICE", 3)
        await watcher.settle()
        assert view.selected.key == selected and "latecomer" in watcher.text


async def test_a_fold_supersedes_the_layout_under_way(watch, folder, monkeypatch):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        await begin_a_layout_that_stands_still(watcher, story, monkeypatch)
        await watcher.press("enter")
        assert not watcher.app.screen.graph.selected.children and "latecomer" in watcher.text


async def test_a_longer_outline_moves_the_scroll_bar_and_repaints_no_line(watch, folder, monkeypatch):
    story = stories.Story(folder, live=True)
    for number in range(50):
        story.node(f"p {number}", "hole", f"goal{number}")
    story.tell(e.FileFinished(story.file, 1.0))  # which stops the ages
    async with watch(story) as watcher:
        await watcher.press("down")
        view, painted = watcher.app.screen.graph, []
        render_line = view.render_line
        monkeypatch.setattr(view, "render_line", lambda y: painted.append(y) or render_line(y))
        story.node("p", "hole", "latecomer")
        await watcher.settle()
        assert view.vertical_scrollbar.window_virtual_size == 51
        assert painted == []


async def test_the_screen_behind_a_dialog_stands_still_but_learns_that_the_run_has_ended(watch, folder):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        behind = watcher.app.screen
        await watcher.press("h")
        stories.finish(story)
        behind.update()
        await watcher.settle()
        assert "● live" in watcher.text and not watcher.app.feed.alive
        await watcher.press("escape")
        assert "■ finished" in watcher.text


async def test_a_click_selects_and_a_second_one_folds(watch, folder):
    async with watch(stories.search(folder)) as watcher:
        await watcher.pilot.click("#graph", offset=(10, 2))
        assert watcher.app.screen.graph.selected.route.added.tactic == "induction xs"
        await watcher.pilot.click("#graph", offset=(10, 2))
        assert not watcher.app.screen.graph.selected.children


async def test_the_list_of_keys_has_the_symbols_and_only_keys_that_work_now(watch, folder):
    async with watch(stories.finish(stories.search(folder))) as watcher:
        await watcher.press("?")
        assert "≈ resting on a sorry" in watcher.text
        assert "Go back in time" in watcher.text
        assert "Give up on this node" not in watcher.text


async def test_the_palette_offers_steering(watch, folder):
    story = stories.search(folder, live=True)
    async with watch(story) as watcher:
        commands = {command.title: command for command in watcher.app.get_system_commands(watcher.app.screen)}
        await commands["Raise"].callback()
    assert story.journal.take_commands() == [e.Raise(story.goal)]


async def test_every_steering_key_fits_in_the_footer_of_a_small_screen(watch, folder):
    async with watch(stories.search(folder, live=True), (80, 24)) as watcher:
        footer = watcher.text.splitlines()[-1]
        assert all(word in footer for word in ("Pause", "Stop", "Raise", "Drop", "Hint", "Tactic", "Lemma", "Close"))


async def test_a_small_screen_reaches_the_agents_and_channels(watch, folder):
    async with watch(stories.search(folder), (80, 24)) as watcher:
        await watcher.press("v")
        assert "small-model" in watcher.text
        await watcher.press("v")
        assert "I take the append lemma." in watcher.text


async def test_markup_and_escape_codes_show_as_text(watch, folder):
    async with watch(stories.hostile(folder), (250, 60)) as watcher:
        for key in ("a", "c", *["down"] * 5):
            await watcher.press(key)
            assert "\x1b" not in watcher.text
            assert "\x07" not in watcher.text
            assert watcher.text.count("[bold red]x[/] [@click=app.quit]y[/]") >= 6


async def test_a_benchmark_problem_opens_its_own_graph(watch, folder):
    async with watch(stories.bench(folder)) as watcher:
        await watcher.press("down", "enter")
        assert "f 1 = 1" in watcher.text
        assert "f 0 = 0" not in watcher.text
        await watcher.press("escape")
        assert "67% (30%–90%)" in watcher.text


async def test_any_two_versions_can_be_compared(watch, folder):
    async with watch(stories.training(folder)) as watcher:
        await watcher.press("down", "down")
        assert "lost 2 goals" in watcher.text
        await watcher.press("m", "down")
        assert "From v3 to v4" in watcher.text
        assert "+rfl" in watcher.text
        assert "+grind" in watcher.text
