import json
from pathlib import Path

import pytest

from swarm import api
from swarm.settings import Settings

BROKEN = Path(__file__).with_name("Broken.lean").read_text(encoding="utf-8")
UNREPAIRABLE = {"wrong": "refuted", "badStatement": "open", "data": "open", "deleted": "open", "inStatement": "open"}
TWO = "theorem one : 1 < 2 := old\n\ntheorem two : 2 < 3 := by\n  old\n\ntheorem three : 3 < 4 := sorry\n"


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    """One run for many kinds of damage, in a file with CRLF line ends."""
    folder = tmp_path_factory.mktemp("repair")
    (file := folder / "Broken.lean").write_bytes(BROKEN.replace("\n", "\r\n").encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SWARM_HOME", str(folder))
        return file, api.prove(file, Settings(repair=True, timeout=400)).files[0]


def paragraph(text, name):
    return next(each for each in text.split("\n\n") if f" {name} " in each.partition(":")[0])


def test_every_broken_proof_is_mended_and_lean_agrees(repaired, plain_lean):
    file, result = repaired
    assert {goal.name: goal.status for goal in result.goals if goal.status != "proved"} == UNREPAIRABLE
    messages = [json.loads(line) for line in plain_lean("--json", file).stdout.splitlines()]
    lines = {message["pos"]["line"] for message in messages if message["severity"] == "error"}
    assert len(lines) == len(result.errors) == len(UNREPAIRABLE)
    assert "sorry" not in file.read_text() and b"\n" not in file.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize("name", [*UNREPAIRABLE, "rev", "usesUnknown"])
def test_what_is_not_repaired_stays_as_it_was(repaired, name):
    assert paragraph(BROKEN, name).replace("\n", "\r\n").encode() in repaired[0].read_bytes()


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("renamed", "| nil => simp [rev] -- base\n  | cons x xs ih =>\n    simp only [List.cons_append, rev]\n"),
        ("moved", "rw [Nat.gcd_assoc, Nat.gcd_comm]"),
        ("closes", "by\n  simp"),
        ("stops", "simp only [Nat.add_zero]\n  "),
        ("caseName", "| succ n ih => rw [Nat.add_succ, ih]"),
        ("tagged", "next => exact hp\n  case right => exact hq"),
        ("missing", "| zero => rfl\n  | _ => "),
        ("needless", "| true => rfl\n  | false => rfl"),
        ("stalled", "by\n  exact h.symm"),
        ("term", ", Nat.le_refl a⟩"),
        ("halve", "termination_by n\ndecreasing_by"),
        ("unknown", "\n  · exact h"),
        ("simpArg", "simp [rev]"),
        ("arms", "| 0 => Nat.le_refl 0\n"),
        ("steps", "calc a + b + 0 = a + b := rfl\n"),
        ("inner", "\n  exact Nat.lt_succ_of_lt step"),
        ("bullet", "refine ⟨kept, ?_⟩\n  · "),
    ],
)
def test_the_parts_that_still_work_are_kept(repaired, name, kept):
    assert kept in paragraph(repaired[0].read_text(), name)


def test_a_kept_part_that_leads_nowhere_is_cut_out_too(repaired):
    assert "left" not in paragraph(repaired[0].read_text(), "deadEnd")


def test_a_line_chooses_one_proof_and_a_folder_is_searched_for_more(swarm, tmp_path):
    (file := tmp_path / "File.lean").write_text(TWO)
    swarm("prove", "File.lean:4", "--repair")
    assert "1 < 2 := old" in file.read_text() and "  old" not in file.read_text() and "sorry" in file.read_text()
    file.write_text(TWO.replace("sorry", "by decide"))
    assert swarm("prove", ".", "--repair").returncode == 0 and "old" not in file.read_text()


def test_without_the_option_a_broken_proof_is_bad_input(swarm, tmp_path):
    (tmp_path / "File.lean").write_text("theorem one : 1 < 2 := old\n")
    assert "File.lean:1 one" in swarm("prove", "File.lean", "--list", "--repair").stdout
    done = swarm("prove", "File.lean")
    assert done.returncode == 2 and "--repair" in done.stderr
