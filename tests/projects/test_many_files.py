"""Files are searched at once, finished in import order, and all searched before any model is called."""

from pathlib import Path

from lemma_store import events
from swarm.api import Observer, prove
from swarm.settings import Settings
from tests.scripted_model import Failure, ScriptedModel, call

HIDDEN = """\
module
public def double (n : Nat) : Nat := n + n
@[simp] public theorem double_eq (n : Nat) : double n = 2 * n := by sorry
"""
USES = "module\nimport Demo.Between\ntheorem four (n : Nat) : double (double n) = 4 * n := sorry\n"
HARD = "theorem hard : ∃ n : Nat, n.gcd 1000003 = n.log2 + 999984 := sorry\n"


def outcomes(result):
    return {goal.name: goal.status for file in result.files for goal in file.goals}


def test_a_file_is_searched_beside_its_import_and_judged_after_it(make_project, plain_lake):
    root = make_project(A=USES, Between="module\npublic import Demo.Z\n", Z=HIDDEN)
    seen = []
    paths = [root / "src/Demo/A.lean", root / "src/Demo/Z.lean"]
    result = prove(paths, Settings(workers=2, use_library=False), Observer(on_event=seen.append))
    assert outcomes(result) == {"double_eq": "proved", "four": "proved"}
    kinds = (events.FileOpened, events.FileJudged)
    story = [(type(event), Path(event.path).stem) for event in seen if isinstance(event, kinds)]
    assert story.count((events.FileOpened, "A")) == 2
    assert story[-2:] == [(events.FileOpened, "A"), (events.FileJudged, "A")]
    assert "sorry" not in plain_lake("build", cwd=root).stdout


def test_a_sorry_that_an_imported_macro_hides_is_not_passed_over(make_project):
    root = make_project(
        Later='macro "later" : tactic => `(tactic| sorry)', A="import Demo.Later\ntheorem t : 1 = 2 := by later"
    )
    assert outcomes(prove(root)) == {"t": "open"}


def test_a_utf_16_file_in_a_folder_gets_its_message(tmp_path):
    (tmp_path / "A.lean").write_text("theorem t : 1 = 1 := sorry", encoding="utf-16")
    assert "not UTF-8" in prove(tmp_path).files[0].errors[0]


def test_every_file_is_searched_before_a_token_is_spent(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    (tmp_path / "A.lean").write_text(f"theorem easy : 1 + 1 = 2 := sorry\n{HARD}", encoding="utf-8")
    (last := tmp_path / "B.lean").write_text("theorem other (a b : Nat) : a + b = b + a := sorry\n")
    when_asked = []

    def script(request):
        when_asked.append(last.read_text())
        return call("check", code="exact ⟨1000003, by decide⟩")

    with ScriptedModel(script) as server:
        result = prove(tmp_path, Settings(model="mock", base_url=server.url, workers=1, heartbeats=1000, timeout=300))
    assert outcomes(result) == {"easy": "proved", "hard": "proved", "other": "proved"}
    assert len(when_asked) == 1
    assert "sorry" not in when_asked[0]


def test_what_a_preview_proved_is_written_when_the_model_fails_on_an_earlier_file(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    for name in "AB":
        (tmp_path / f"{name}.lean").write_text(f"theorem easy{name} : 1 + 1 = 2 := sorry\n{HARD}", encoding="utf-8")
    with ScriptedModel([Failure(401, "bad key")]) as server:
        settings = Settings(model="mock", base_url=server.url, heartbeats=300, timeout=300, use_library=False)
        result = prove(tmp_path, settings)
    assert (result.exit_status, outcomes(result)) == (2, {"easyA": "proved", "easyB": "proved", "hard": "open"})
    assert (tmp_path / "B.lean").read_text(encoding="utf-8").count("sorry") == 1
