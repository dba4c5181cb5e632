import json

TEXT = """\
-- sorry, this is a comment
namespace Demo
private theorem easy (a b : Nat) : a + b = b + a := {}
@[simp] theorem wrong : (7 : Nat) ∈ ([] : List Nat) := by sorry
def data : Nat := by sorry
theorem leans : data = data := by
  {}
"""


def test_without_a_c_compiler_plain_lean_still_proves_what_is_easy(swarm, tmp_path, monkeypatch, toolchain):
    monkeypatch.setenv("PATH", toolchain.environment()["PATH"])
    monkeypatch.setenv("SWARM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LEAN_CC", "false")
    file = tmp_path / "File.lean"
    file.write_text(TEXT.format("sorry", "sorry"), encoding="utf-8", newline="\r\n")
    result = swarm("prove", file, "--json")
    assert "does not compile" in result.stderr
    assert "Taking the slow path" in result.stderr
    goals = {goal["name"]: goal["status"] for goal in json.loads(result.stdout)["files"][0]["goals"]}
    assert goals == {"Demo.easy": "proved", "Demo.wrong": "open", "Demo.data": "open", "Demo.leans": "conditional"}
    assert file.read_bytes() == TEXT.format("(by omega)", "rfl").replace("\n", "\r\n").encode()
    assert result.returncode == 1
