import pytest

from lemma_store import events as e
from lemma_store.journal import Journal
from tests.screens.terminal import ENTERS_APP, LEAVES_APP, Terminal

EASY = "theorem easy (a b : Nat) : a + b = b + a := by sorry\n"
# The first goal keeps the search busy: it is the Collatz conjecture.
LASTING = f"""\
def step (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1
def after : Nat → Nat → Nat
  | 0, n => n
  | k + 1, n => after k (step n)
theorem collatz (n : Nat) : ∃ k, after k (n + 1) = 1 := by sorry
{EASY}"""


@pytest.fixture
def lasting(tmp_path, toolchain):
    path = tmp_path / "Lasting.lean"
    path.write_text(LASTING, encoding="utf-8")
    with Terminal("prove", path.name, "--timeout", 300, "--workers", 1, cwd=tmp_path, size=(150, 40)) as terminal:
        terminal.wait_for("1/2 goals")
        yield terminal


def check_that_the_easy_proof_was_kept(terminal, tmp_path):
    assert terminal.status() == 1
    assert "1 of 2 proved" in terminal.output.split(LEAVES_APP)[-1]
    assert (tmp_path / "Lasting.lean").read_text(encoding="utf-8").count("sorry") == 1


def test_a_lasting_run_opens_the_screen_obeys_it_and_leaves_the_summary(lasting, tmp_path):
    lasting.child.send("p")
    lasting.wait_for("paused")
    lasting.child.send("t")
    lasting.wait_for("Try a tactic")
    lasting.child.send("exact nonesuch\r")
    lasting.wait_for("Unknown identifier")
    lasting.child.send("s")
    lasting.wait_for("Stop the run")
    lasting.child.send("y")
    check_that_the_easy_proof_was_kept(lasting, tmp_path)


def test_ctrl_c_in_the_screen_stops_the_run_and_keeps_what_is_proved(lasting, tmp_path):
    lasting.child.sendintr()
    check_that_the_easy_proof_was_kept(lasting, tmp_path)


def test_closing_the_screen_leaves_the_run_going_with_plain_progress(lasting, tmp_path, folder):
    lasting.child.send("q")
    lasting.wait_until(lambda: "attempts so far" in lasting.output.partition(LEAVES_APP)[2])
    with Journal.open(folder) as journal:
        assert journal.is_live()
        journal.post(e.Stop())
    check_that_the_easy_proof_was_kept(lasting, tmp_path)


def test_no_tui_and_no_color_give_a_terminal_plain_text(tmp_path, toolchain):
    (tmp_path / "Lasting.lean").write_text(LASTING, encoding="utf-8")
    with Terminal("prove", "Lasting.lean", "--no-tui", "--workers", 1, cwd=tmp_path, NO_COLOR="1") as terminal:
        terminal.wait_for("attempts so far")
        terminal.child.sendintr()
        check_that_the_easy_proof_was_kept(terminal, tmp_path)
    assert ENTERS_APP not in terminal.output
    assert "\x1b" not in terminal.output
