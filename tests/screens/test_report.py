import json
import re
from html.parser import HTMLParser

import pytest

from lemma_store import events as e
from tests.screens import stories
from tui.feed import Feed
from tui.outline import View, outline
from tui.report.diagrams import dot, mermaid
from tui.report.drawing import draw
from tui.report.page import page


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_page_holds_the_graph_proofs_timeline_and_costs_and_needs_no_other_file(swarm, folder, tmp_path):
    stories.finish(stories.search(folder))
    assert swarm("report", "--output", "run.html").returncode == 0
    written = Page((tmp_path / "run.html").read_text(encoding="utf-8"))
    for expected in ("| cons x xs ih => simp [rev, rev_append, ih]", "◆ induction xs", "Timeline", "$0.42", "1 of 2"):
        assert expected in written.text
    assert "svg" in written.tags
    assert not written.attributes & {"src", "href"}


def test_html_from_files_and_models_stays_text_in_the_page(folder):
    written = Page(page(stories.hostile(folder).journal, everything=True))
    assert "script" not in written.tags
    assert written.text.count("<script>alert(1)</script>") > 10
    assert "\x1b" not in written.text


def test_labels_cannot_break_out_of_dot_or_mermaid(folder):
    journal = stories.hostile(folder).journal
    for line in dot(journal, everything=True).splitlines()[3:-1]:
        assert re.fullmatch(r'  \w+ (\[label="([^"\\]|\\["\\l])*", style="[a-z,]+", fillcolor="#\w+"\]|-> .*);', line)
    labels = re.findall(r'\["(.*)"\]', mermaid(journal, everything=True))
    assert len(labels) == 5
    assert not set('"<>`%&[]$') & set("".join(labels))


def test_a_shared_lemma_is_one_vertex_with_two_arrows(swarm, folder, tmp_path):
    story = stories.search(folder)
    swarm("report", "abcd", "--output", "graph.dot")
    graph = (tmp_path / "graph.dot").read_text(encoding="utf-8")
    assert graph.count(f"n{story.lemma} [label") == 1
    assert graph.count(f"-> n{story.lemma};") == 2
    assert swarm("report", "--format", "mermaid").stdout.count(f"--> n{story.lemma}\n") == 2


@pytest.mark.parametrize("everything", [False, True])
def test_no_two_boxes_overlap(folder, everything):
    feed = Feed(stories.search(folder).journal)
    feed.catch_up()
    boxes = draw(outline(feed.state.graph, View(everything=everything))[0]).boxes
    assert len(boxes) > 8
    for place, a in enumerate(boxes):
        for b in boxes[:place]:
            assert a.x >= b.x + b.width or b.x >= a.x + a.width or a.y >= b.y + b.height or b.y >= a.y + a.height


def test_the_page_of_a_training_run_has_the_reasons_and_diffs(folder):
    text = Page(page(stories.training(folder).journal)).text
    assert "lost 2 goals" in text
    assert "+grind" in text


def test_runs_are_listed_latest_first_and_a_damaged_one_hides_no_other(swarm, folder):
    assert "No runs yet" in swarm("runs").stdout
    story = stories.search(folder, live=True)
    (folder / "20200101-000000-0000000.db").write_text("not a database, but long enough to be taken for one" * 5)
    assert [run["status"] for run in json.loads(swarm("runs", "--json").stdout)["runs"]] == ["live", "unreadable"]
    story.tell(e.GoalFinished(story.file, story.goal, "rev_rev", 12, "proved", 1.0), e.RunFinished("stopped"))
    assert re.search(r"000abcd +stopped +1/1 .* \$0.42 +prove Rev.lean", swarm("runs").stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "nonsense"], "no run is called 'nonsense'"),
        (["report", "--output", "missing/run.html"], "its folder does not exist"),
        (["report", "--output", "Rev.lean"], "would be a Lean file"),
        (["watch"], "needs a terminal"),
    ],
)
def test_bad_input_gets_one_message(swarm, folder, arguments, message):
    stories.search(folder)
    result = swarm(*arguments)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
