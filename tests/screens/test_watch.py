from lemma_store import events as e
from tests.screens import stories
from tests.screens.terminal import LEAVES_APP, Terminal


def test_a_watcher_follows_and_steers_a_live_run_and_leaves_it_running(folder):
    story = stories.search(folder, live=True)
    with Terminal("watch", NO_COLOR="1") as terminal:
        terminal.wait_for("▌○ rev_rev")
        story.node("fresh = fresh", "hole", "latecomer")
        terminal.wait_for("0/3 goals")
        terminal.child.send("r")
        terminal.wait_for("Raised")
        terminal.child.sendintr()
        assert terminal.status() == 0
    assert LEAVES_APP in terminal.output
    assert story.journal.take_commands() == [e.Raise(story.goal)]


def test_a_journal_that_turns_out_unreadable_gives_one_message_after_the_screen_closes(folder):
    story = stories.search(folder)
    story.journal.database.execute("INSERT INTO events (kind, body) VALUES ('Novel', '{')")
    with Terminal("watch") as terminal:
        assert terminal.status() == 3
    assert "cannot read" in terminal.output.split(LEAVES_APP)[-1]
    assert "Traceback" not in terminal.output
