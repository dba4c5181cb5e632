import os
import re
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from lean_project.errors import BadInput
from lean_project.source import check_writable
from swarm.api import prove
from swarm.selection import find_targets
from swarm.settings import Settings

HOLE = "\0"
PARTS = [
    "-- sorry, é 𝓍 \t ",
    "/- a\nsorry -/",
    '#check "sorry"   ',
    "",
    f"example (α : Nat) : α ≤ α + 1 := {HOLE} -- 𝓍",
    f"example (n : Nat) : n ≤ n ∧ 0 ≤ n := /- 𝓍 -/ ⟨{HOLE}, by {HOLE}⟩",
    f"example (l : List Nat) : l ++ [] = l := by\n  {HOLE}",
]
LINES = st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from(["\n", "\r\n"])), min_size=3, max_size=8)


@settings(max_examples=4, phases=[Phase.explicit, Phase.generate], suppress_health_check=list(HealthCheck))
@example("\ufeff", [(part, "\r\n") for part in PARTS])
@given(st.sampled_from(["", "\ufeff"]), LINES)
def test_proving_through_a_link_changes_no_byte_outside_the_holes(tmp_path_factory, mark, lines):
    template = mark + "".join(f"{part}\n".replace("\n", ending) for part, ending in lines) + PARTS[-1]
    folder = tmp_path_factory.mktemp("files")
    real, link = folder / "mes théorèmes.lean", folder / "Link.lean"
    real.write_bytes(template.replace(HOLE, "sorry").encode())
    link.symlink_to(real)
    assert prove(link, Settings(timeout=300)).exit_status == 0
    around = map(re.escape, template.split(HOLE))
    assert re.fullmatch(r"(?!sorry)[^\r\n]+".join(around), real.read_bytes().decode())
    assert link.is_symlink()


def test_a_locale_without_leans_signs_still_gets_its_report(swarm, tmp_path):
    (tmp_path / "File.lean").write_text("theorem α (n : Nat) : n ≤ n + 1 := sorry", encoding="utf-8")
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = swarm("prove", "File.lean", env=ascii_only)
    assert result.returncode == 0
    assert "proved \\u03b1" in result.stdout


def test_a_path_that_is_not_utf_8_is_refused_by_name(swarm):
    result = swarm("prove", os.fsdecode(b"caf\xe9.lean"))
    assert result.returncode == 2
    assert "the path is not UTF-8" in result.stderr


def test_an_output_that_is_not_a_regular_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadInput, match="not a regular file"):
        check_writable(tmp_path / "pipe")


async def test_links_that_lead_nowhere_are_left_out_of_a_folder_and_refused_by_name(tmp_path):
    (tmp_path / "File.lean").touch()
    (tmp_path / "Gone.lean").symlink_to("nowhere")
    (tmp_path / "Loop.lean").symlink_to("Loop.lean")
    assert [target.path.name for target in await find_targets([tmp_path], print)] == ["File.lean"]
    with pytest.raises(BadInput, match="leads to no file"):
        await find_targets([tmp_path / "Loop.lean"], print)


def test_the_proofs_are_written_though_nobody_reads_the_progress(tmp_path):
    (file := tmp_path / "File.lean").write_text("example : 1 = 1 := sorry")
    with subprocess.Popen([sys.executable, "-m", "swarm", "prove", file], stderr=subprocess.PIPE) as run:
        run.stderr.close()
    assert "sorry" not in file.read_text()
