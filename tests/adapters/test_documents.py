import csv
import io
import json

import pytest

from adapters.documents.questions import Questions, listed_splits, officeqa_splits
from adapters.documents.scoring import AnswerJudge, exact, official
from adapters.errors import AdapterError
from adapters.simulated import simulated_tasks
from adapters.tasks import Task, Trace

pytestmark = pytest.mark.anyio
HEADER = ["uid", "question", "answer", "source_docs", "source_files", "difficulty"]
ROWS = [
    ["U1", 'What did "mills", in all, spend; in 1950?', "1,250.50", "", "a.txt\r\nb.txt", "easy"],
    ["U2", "Who?", "Zoë", "", "b.txt", "hard"],
]


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    (folder := tmp_path / "treasury_bulletins_parsed/transformed").mkdir(parents=True)
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text("text")

    async def read(data, name="q.csv"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return [(t.id.split(":")[1], t.input, t.reference, t.sources) for t in await Questions(tmp_path / name).tasks()]

    return read


@pytest.mark.parametrize(
    "data",
    [
        *(as_csv([HEADER, *ROWS], separator) for separator in ";\t|"),
        as_csv([[" ID", "QUESTION", "Answer ", "", "Source Files", ""], *ROWS]),
        as_csv([["Questions, and the answer to each"], [], HEADER, [], ROWS[0], [""] * 6, ROWS[1], []]),
        as_csv([HEADER, *ROWS]).encode("utf-8-sig"),
        as_csv([HEADER, *ROWS], "\t").encode("utf-16"),
    ],
    ids=["semicolon", "tab", "bar", "case", "title and empty rows", "mark", "utf-16"],
)
async def test_a_table_reads_the_same_however_it_was_saved(read, data):
    plain = await read(as_csv([HEADER, *ROWS]))
    assert await read(data) == plain and len(plain[0][3]) == 2


async def test_json_lines_read_like_the_table_and_numbers_stay_as_written(read):
    lines = [json.dumps(dict(zip(map(str.title, HEADER), row, strict=True))) for row in ROWS]
    assert await read("\ufeff" + "\n\n".join(lines), "q.jsonl") == await read(as_csv([HEADER, *ROWS]))
    assert (await read('{"question": "q", "answer": 1.50}', "q.jsonl"))[0][2] == "1.50"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("q.csv", "query,reply\nq,a", "no header row with the columns question and answer"),
        ("q.csv", "question,answer\n", "no rows"),
        ("q.csv", "question,answer\nq,\n", "line 2 has no answer"),
        ("q.csv", "question,answer\nq,1,000\n", "line 2 has more cells"),
        ("q.csv", 'question,answer\n"q,1\n', "line 2: unexpected end"),
        ("q.csv", "question,answer,Answer\nq,1,2\n", "two columns called answer"),
        ("q.csv", "question,answer\nq,Zoë".encode("latin-1"), "not UTF-8"),
        ("q.csv", "uid,question,answer\n1,q,a\n1,r,b", "repeats the uid 1"),
        ("q.csv", "question,answer,source\nq,a,c.txt", "the document c.txt is not in"),
        ("q.csv", "question,answer,source\nq,a,../c.txt", "is outside"),
        ("q.jsonl", 'My questions\n{"question": "q", "answer": 1}', "line 1 is not JSON"),
    ],
)
async def test_a_bad_table_is_refused_with_the_cause(read, name, data, cause):
    with pytest.raises(AdapterError, match=cause):
        await read(data, name)


def test_officeqa_is_split_50_24_172_or_by_lists_of_uids(tmp_path):
    made = officeqa_splits(simulated_tasks(246), 0)
    assert (len(made.train), len(made.validation), len(made.test)) == (50, 24, 172)
    (tmp_path / "train").mkdir()
    (tmp_path / "train/items.json").write_text('[{"id": "U2"}, {"id": "U0"}]')
    (tmp_path / "val.csv").write_text("uid\nU1")
    (tmp_path / "test.jsonl").write_text('{"uid": "U3"}')
    tasks = [Task(f"q.csv:U{n}", "", "", str(n)) for n in range(4)]
    made = listed_splits(tasks, tmp_path)
    assert (made.train, made.validation, made.test) == ((tasks[2], tasks[0]), (tasks[1],), (tasks[3],))


@pytest.mark.parametrize(
    ("answer", "reference", "by_exact", "by_official"),
    [
        ("$1,250 million", "1250", True, True),
        ("1250.0", "1250", False, True),
        ("1250 billion", "1250 million", True, False),
        ("1.25 billion", "1250 million", False, False),
        ("In 1950 it was 12.5%", "12.5%", False, True),
        ("12 or 13", "12", False, False),
        ("-$3", "3", False, False),
        ("[2, 1]", "[1, 2]", False, False),
        ("2 and 1", "1, 2", False, True),
        ("April 1977", "March 1977", False, False),
        ("12\nat most", "12", False, False),
        ("the Navy", "The navy", True, True),
    ],
)
def test_the_two_scoring_rules(answer, reference, by_exact, by_official):
    assert (exact(answer, reference), official(answer, reference)) == (by_exact, by_official)


async def test_the_last_element_counts_and_tolerance_is_relative():
    task, output = Task("", "", "", "", "200"), "<FINAL_ANSWER>7</FINAL_ANSWER> no: <FINAL_ANSWER>202</FINAL_ANSWER>"
    judges = [AnswerJudge(tolerance=0.01), AnswerJudge(tolerance=0.001), AnswerJudge("exact")]
    assert [(await judge.judge(task, Trace(output, True))).score for judge in judges] == [1, 0, 0]
