import json
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from lean_project.errors import BadInput
from lemma_store import events
from lemma_store.journal import Journal
from swarm import api
from swarm.settings import Settings
from tests.agents.problem import APPEND, BY_APPEND, MAIN, MIRROR, PROBLEM, TWICE, WHOLE
from tests.prove.test_command import EASY, HARD
from tests.scripted_model import ScriptedModel
from tui.graph import Graph
from tui.listing import summarise

ALONE = Settings(use_library=False, workers=1)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def journal(private_home):
    def read():
        with Journal.open(private_home / "runs") as opened:
            return opened.read()

    return read


@pytest.fixture
def kill_after(private_home):
    """Leave the journal as a kill after so many events would have."""

    def kill(count):
        [path] = (private_home / "runs").glob("*.db")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("DELETE FROM events WHERE id > ?", [count])
            database.execute("UPDATE events SET body = json_set(body, '$.time', 1) WHERE kind = 'RunStarted'")

    return kill


def only(recorded, kind):
    return [event for event in recorded if isinstance(event, kind)]


def since_resume(recorded):
    return recorded[recorded.index(only(recorded, events.RunResumed)[-1]) :]


def proved(recorded):
    nodes = {event.node: event for event in only(recorded, events.NodeAdded) if event.kind != "case"}
    return {nodes[event.node].key for event in only(recorded, events.Proved) if event.node in nodes}


def statuses(result):
    return [(goal.name, goal.status) for file in result.files for goal in file.goals]


def test_a_kill_at_any_moment_loses_no_proof_and_needs_no_search(write, journal, kill_after, plain_lean):
    file = write("File.lean", PROBLEM)
    with ScriptedModel(lambda request: f"```lean\n{WHOLE}\n```") as model:
        agent = {"model": "mock", "base_url": model.url, "tools": False, "agents": 1}
        first = api.prove(file, Settings(use_library=False, symbolic=False, **agent))
    assert statuses(first) == [("total_all", "proved")]
    recorded = journal()
    moments = [index + 1 for index, event in enumerate(recorded) if isinstance(event, events.Proved)]
    for moment in sorted({moments[-1], *random.Random(0).sample(range(moments[0], moments[-1]), 2)}, reverse=True):
        kill_after(moment)
        file.write_text(PROBLEM)
        result = api.resume(model=None, symbolic=True, heartbeats=0)  # no search, and no waiting for one
        assert result.run == first.run and proved(since_resume(journal())) >= proved(recorded[:moment]) != set()
        assert result.exit_status == 0 or moment < moments[-1]
        assert plain_lean(file).returncode == 0
        numbers = [e.node for e in only(journal(), events.NodeAdded)] + [
            e.route for e in only(journal(), events.RouteAdded)
        ]
        assert len(numbers) == len(set(numbers))


def test_a_sketch_and_its_proved_lemma_outlive_an_edit_and_spending_counts_on(write, journal):
    file = write("File.lean", PROBLEM)
    sketch = "\n\n".join([APPEND + BY_APPEND, MIRROR + "sorry", TWICE + "sorry", MAIN])
    replies = iter([sketch])
    with ScriptedModel(lambda request: f"```lean\n{next(replies, 'nonsense')}\n```", usage=(5000, 10)) as model:
        agent = {"model": "mock", "base_url": model.url, "tools": False, "agents": 1, "max_tokens": 14_000}
        first = api.prove(file, Settings(use_library=False, symbolic=False, **agent))
        file.write_text(f"-- a new first line\n{PROBLEM}")
        second = api.resume(max_tokens=first.tokens)
        assert second.tokens == first.tokens == 5010 * len(model.requests) > 0
    assert len(proved(since_resume(journal()))) == 1
    assert sorted(lemma.split()[0] for lemma in second.files[0].goals[0].missing_lemmas) == [
        "total_mirror",
        "total_twice",
    ]


def test_a_killed_run_goes_on_from_another_directory_and_a_live_one_is_refused(write, journal, swarm, tmp_path):
    write("Easy.lean", EASY), write("Hard.lean", HARD), write("Last.lean", EASY)
    command = [sys.executable, "-m", "swarm", "prove", "Easy.lean", "Hard.lean", "Last.lean", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert any("Easy.lean" in line for line in process.stderr)
        while len(only(journal(), events.FileOpened)) < 2:
            process.stderr.readline()
        with pytest.raises(BadInput, match="still live"):
            api.resume()
        process.send_signal(signal.SIGKILL)
    write("Hard.lean", EASY.replace("easy", "changed"))
    (tmp_path / "elsewhere").mkdir()
    done = swarm("resume", "--json", cwd=tmp_path / "elsewhere")
    assert done.returncode == 0, done.stderr
    assert [goal["name"] for file in json.loads(done.stdout)["files"] for goal in file["goals"]] == [
        "easy",
        "changed",
        "easy",
    ]
    assert [event.path for event in only(since_resume(journal()), events.FileOpened)] == ["Hard.lean", "Last.lean"]


def test_a_kill_just_after_the_write_still_reports_the_goal(write, journal, kill_after):
    api.prove(write("File.lean", EASY), ALONE)
    kill_after(journal().index(only(journal(), events.FileJudged)[0]) + 1)
    assert statuses(api.resume()) == [("easy", "proved")]
    assert not only(since_resume(journal()), events.FileOpened) and only(journal(), events.GoalFinished)


def test_a_run_that_ran_out_goes_further_and_repeats_no_failure(write, journal):
    api.prove(write("File.lean", HARD), Settings(workers=1, heartbeats=1500))
    before = journal()
    assert statuses(api.resume()) == [("hard", "open")]

    def failures(recorded):
        texts = {event.node: event.goal for event in only(recorded, events.NodeAdded)}
        return {(texts[e.node], e.step, e.tactic) for e in only(recorded, events.Attempted) if e.outcome == "failed"}

    after = failures(since_resume(journal()))
    assert after
    assert after & failures(before) == set()


def test_chosen_lines_follow_their_declarations_and_written_goals_stay_in_the_result(write):
    file = write("File.lean", f"{EASY}{HARD}theorem other : 1 < 2 := sorry\n")
    api.prove([f"{file}:2", f"{file}:8"], Settings(use_library=False, workers=1, heartbeats=4000))
    assert statuses(api.resume(heartbeats=1)) == [("easy", "proved"), ("hard", "open")]
    file.write_text(f"\n\n\n{file.read_text()}")
    assert statuses(api.resume()) == [("hard", "open")]


def test_an_interrupted_bench_gives_no_problem_a_second_turn(write, journal, kill_after):
    files = [write("Hard.lean", HARD), write("Easy.lean", EASY)]
    api.bench(files, Settings(workers=1, heartbeats=300))
    kill_after(journal().index(only(journal(), events.FileFinished)[0]) + 1)
    assert statuses(api.resume()) == [("hard", "open"), ("easy", "proved")]
    assert [event.path for event in only(since_resume(journal()), events.FileOpened)] == [str(files[1])]
    assert files[1].read_text() == EASY


def test_watchers_see_each_goal_of_a_resumed_run_once(private_home):
    def opening(first):
        holes = [events.NodeAdded(first + n, "F.lean", "hole", name, name, "", "") for n, name in enumerate("ab")]
        return [events.FileOpened("F.lean", ""), *holes, events.Proved(first, None, "search")]

    def ending(first):
        return [events.GoalFinished("F.lean", first + n, "ab"[n], n, s, 0) for n, s in enumerate(["proved", "open"])]

    graph = Graph()
    with Journal.create(private_home / "runs") as journal:
        for event in [*opening(1), *ending(1), events.RunResumed(1, time=1), *opening(3), *ending(3)]:
            journal.append(event)
            graph.apply(event, 0)
        assert (summarise(journal).goals, [hole.id for hole in graph.holes]) == (2, [3, 4])


def test_what_cannot_be_resumed_is_named(swarm, private_home):
    assert "no runs" in swarm("resume").stderr
    with Journal.create(private_home / "runs") as journal:
        with pytest.raises(BadInput, match="before it began"):
            api.resume()
        journal.append(events.RunStarted("prove", [], "{}", str(private_home / "gone"), 1, time=1))
    with Journal(private_home / "runs" / "later.db") as journal:
        journal.append(events.RunStarted("train", [], "{}", ".", 1, time=1))
    with pytest.raises(BadInput, match="no longer exists"):
        api.resume()
    with pytest.raises(BadInput, match="repeat that command"):
        api.resume("later")
    with Journal(private_home / "runs" / "dataset.db") as journal:
        journal.append(events.RunStarted("bench", [], '{"checkout": "."}', ".", 1, time=1))
    with pytest.raises(BadInput, match="is of a dataset"):
        api.resume("dataset")


def test_a_run_of_a_cluster_can_go_on_without_it(swarm, write, private_home, tmp_path):
    write("Easy.lean", EASY)
    with Journal.create(private_home / "runs") as begun:
        begun.append(events.RunStarted("prove", ["Easy.lean"], '{"ray": "local", "workers": 1}', str(tmp_path), 0))
        begun.append(events.RunFinished("failed"))
    done = swarm("resume", "--ray", "off")
    assert done.returncode == 0 and "Ray" not in done.stderr
