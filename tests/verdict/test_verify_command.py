import json
import subprocess

import pytest

ORIGINAL = "theorem small : 100 < 200 := sorry\n"


@pytest.fixture
def write(tmp_path):
    def files(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.lean").write_bytes(text.encode())

    return files


def test_an_axiom_is_accepted_only_by_name_and_is_then_listed(swarm, write):
    write(Original=ORIGINAL, Solution="axiom trust : 100 < 200\n" + ORIGINAL.replace("sorry", "trust"))
    rejected = swarm("verify", "Original.lean", "Solution.lean", "--json")
    assert rejected.returncode == 1
    document = json.loads(rejected.stdout)
    assert (document["accepted"], document["axioms"]) == (False, ["trust"])
    assert document["declarations"][0]["status"] == "forbidden"
    accepted = swarm("verify", "Original.lean", "Solution.lean", "--allow-axiom", "trust")
    assert accepted.returncode == 0
    assert "assumes the axiom trust" in accepted.stdout


def test_sorry_cannot_be_allowed(swarm, write):
    write(Original=ORIGINAL)
    assert swarm("verify", "Original.lean", "Original.lean", "--allow-axiom", "sorryAx").returncode == 1


def test_a_git_revision_can_be_the_original(swarm, write, tmp_path):
    write(File="\ufeff" + ORIGINAL.replace("\n", "\r\n"))
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "--initial-branch=docs"], ["add", "."], [*identity, "commit", "-m", "State"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)
    write(File=ORIGINAL.replace("sorry", "by decide"))
    (tmp_path / "docs").mkdir()
    assert swarm("verify", "docs", "File.lean").returncode == 0
    write(File="theorem small : 1 < 200 := by decide\n")
    assert "the statement of `small` changed" in swarm("verify", "HEAD:File.lean", "File.lean").stdout


@pytest.mark.parametrize(
    "arguments", [("Nothing.lean", "File.lean"), ("File.lean", "Nothing.lean"), (".", "File.lean")]
)
def test_a_file_that_cannot_be_read_is_bad_input(swarm, write, arguments):
    write(File=ORIGINAL)
    finished = swarm("verify", *arguments)
    assert finished.returncode == 2
    assert "Traceback" not in finished.stderr


def test_a_solution_that_never_ends_is_rejected(swarm, write):
    write(Original=ORIGINAL, Solution="#eval IO.sleep 100000\n")
    finished = swarm("verify", "Original.lean", "Solution.lean", "--timeout", "0.5")
    assert (finished.returncode, finished.stdout) == (1, "rejected\n  there was no verdict within 0.5 seconds\n")


def test_in_a_project_only_the_axioms_that_the_original_imports_are_allowed(swarm, write, tmp_path, plain_lake):
    (tmp_path / "lakefile.toml").write_text(
        'name = "demo"\n[[lean_lib]]\nname = "Given"\n[[lean_lib]]\nname = "Wish"\n'
    )
    write(Given="axiom given : 100 < 200\ntheorem gap : 100 < 200 := sorry\n", Wish="axiom wish : 100 < 200\n")
    assert plain_lake("build", "Given", "Wish", cwd=tmp_path).returncode == 0
    write(Original="import Given\n" + ORIGINAL)

    def judged(proof):
        write(Solution="import Wish\nimport Given\n" + ORIGINAL.replace("sorry", proof))
        return swarm("verify", "Original.lean", "Solution.lean").stdout

    assert judged("given").startswith("accepted")
    assert "rests on the axiom `wish`" in judged("wish")
    assert "rests on a `sorry`" in judged("gap")
