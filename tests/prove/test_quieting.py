from lean_project.lake import setup_file
from lean_project.verdict import open_judge
from swarm.quieting import reworded

NOISY = """\
theorem unreferenced (p : Nat × Nat) :
    (match p with
      | (é, a) => é) = p.1 := rfl
theorem idle (n : Nat) (h : n = 0) : n + 1 = 1 ∧ True := by
  constructor <;> simp_all [Nat.mul_one]
theorem large (n : Nat) (h : n = 2 ^ 300) : n + 0 = 2 ^ 300 := by
  simp_all
theorem small (n : Nat) (h : n = 2) : n + 0 = 2 := by
  simp_all
"""


async def test_each_kind_of_warning_is_answered(tmp_path):
    async with open_judge(await setup_file(tmp_path / "A.lean", print), NOISY, print) as judge:
        warnings = sorted((await judge.check(NOISY)).messages, key=lambda warning: warning.start)
        quiet = reworded(NOISY, NOISY.encode(), 0, warnings)
        verdict = await judge.check(quiet)
    assert {warning.line for warning in warnings} == {3, 5, 7}
    assert verdict.accepted and not verdict.messages
    assert "| (é, _a) => é) = p.1" in quiet
    assert quiet.endswith("by\n  simp_all\n")
    assert reworded("simp_all", NOISY.encode(), NOISY.encode().index(b"theorem small"), warnings) == "simp_all"
