import os
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemma_store import events
from lemma_store.database import StoreError
from lemma_store.journal import Journal, NoSuchRun, list_runs


def started(pid, **more):
    return events.RunStarted("prove", ["A.lean"], "{}", ".", pid, **more)


@given(st.lists(st.text()), st.integers(0, 5))
def test_a_watcher_reads_what_was_appended_from_where_it_left_off(tmp_path_factory, texts, seen):
    folder = tmp_path_factory.mktemp("runs")
    with Journal.create(folder) as journal, Journal.open(folder) as watcher:
        written = [events.Notice(text) for text in texts]
        for event in written:
            journal.append(event)
        journal.flush()
        assert watcher.read(seen) == written[seen:]
        assert all(event.time > 0 for event in written)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("lemma_store.journal.STREAMED_EVENTS", seen + 1)
            assert list(watcher.stream()) == written


def test_proofs_and_spending_outlive_a_killed_process(tmp_path):
    program = (
        "import os, pathlib, sys; from lemma_store import events, journal\n"
        "j = journal.Journal.create(pathlib.Path(sys.argv[1]))\n"
        "j.append(events.RunStarted('prove', [], '{}', '.', os.getpid()))\n"
        "j.append(events.Spent('a', 'm', 1, 0, 1, 0.5)); j.append(events.Proved(1, None, 'a', 'rfl'))\n"
        "os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path])
    with Journal.open(tmp_path) as journal:
        assert [type(event) for event in journal.read(1)] == [events.Spent, events.Proved]
        assert not journal.is_live()


def test_a_run_is_live_until_it_finishes_and_again_when_resumed(tmp_path):
    with Journal.create(tmp_path) as journal:
        assert not journal.is_live()
        journal.append(started(os.getpid()))
        assert journal.is_live()
        journal.append(events.RunFinished("stopped"))
        assert not journal.is_live()
        journal.append(events.RunResumed(os.getpid()))
        assert journal.is_live()


def test_a_process_that_was_given_the_pid_later_does_not_make_a_run_live(tmp_path):
    with Journal.create(tmp_path) as journal:
        journal.append(started(os.getpid(), time=1000.0))
        assert not journal.is_live()


def test_commands_are_taken_once_and_in_order(tmp_path):
    with Journal.create(tmp_path) as journal, Journal.open(tmp_path) as watcher:
        commands = [events.Pause(), events.Hint("try induction", 3), events.Stop()]
        for command in commands:
            watcher.post(command)
        assert journal.take_commands() == commands
        assert journal.take_commands() == []


def test_a_resumed_run_ignores_commands_left_for_the_dead_one(tmp_path):
    with Journal.create(tmp_path) as journal:
        journal.post(events.Stop())
        journal.append(events.RunResumed(os.getpid()))
        assert journal.take_commands() == []


def test_runs_are_found_by_either_end_of_their_id_or_as_the_latest(tmp_path):
    with pytest.raises(NoSuchRun, match="no runs"):
        Journal.open(tmp_path)
    first = Journal.create(tmp_path)
    time.sleep(0.002)
    second = Journal.create(tmp_path)
    assert list_runs(tmp_path) == [first.run, second.run]
    assert Journal.open(tmp_path).run == Journal.open(tmp_path, "latest").run == second.run
    assert Journal.open(tmp_path, first.run[:-1]).run == Journal.open(tmp_path, first.run[-7:]).run == first.run
    with pytest.raises(NoSuchRun, match="2 runs match"):
        Journal.open(tmp_path, "2")
    with pytest.raises(NoSuchRun, match="no run is called"):
        Journal.open(tmp_path, "../elsewhere")


def test_an_entry_from_a_newer_swarm_is_refused_by_name(tmp_path):
    with Journal.create(tmp_path) as journal:
        journal.database.execute("""INSERT INTO events (kind, body) VALUES ('Novel', '{"type": "Novel"}')""")
        with pytest.raises(StoreError, match="Novel"):
            journal.read()
