"""Each goal is beyond `omega` and `grind`, and needs the technique that it is named for."""

import pytest

from swarm.api import prove
from swarm.settings import Settings

# The statement, and something that the technique writes.
GOALS = {
    "completing the square": ("(x : Int) : -20 ≤ x ^ 2 - 10 * x + 5", "sq_nonneg"),
    "products over the rationals": ("(a b : Rat) (h : 0 < a) (h' : a < b) : a ^ 2 < b ^ 2", "Rat.mul_"),
    "bounding an exponent": ("(m n : Nat) (h : 3 ^ m * 5 ^ n = 675) : m * n = 6", "pow_le_pow_right"),
    "divisors of a remainder": ("(n : Nat) (h : n + 3 ∣ 2 * n + 19) (h' : 0 < n) : n = 10", "∣ 13"),
    "residues": ("(a b : Int) : 3 * a + 2 ≠ b ^ 2", "3 * q + 2"),
    "the cycle of a power": (": 7 ^ 7 ^ 77 % 10 = 3", "have cycle"),
    "a common divisor": ("(n : Nat) : Nat.gcd (15 * n + 4) (10 * n + 3) = 1", "Nat.gcd_dvd_left"),
    "a polynomial quotient": ("(a b : Int) : a - b ∣ a ^ 3 - b ^ 3", "a ^ 2 + a * b + b ^ 2"),
    "a far term": (
        "(f : Nat → Int) (h : f 0 = 3) (h' : ∀ n, f (n + 1) = 5 - f n) : f 1001 = 2",
        "have periodic",
    ),
    "the least witness": (
        "(n : Nat) (h : 7 ∣ n * n + 3) (h' : ∀ m, 7 ∣ m * m + 3 → n ≤ m) : n = 2",
        "h' 2",
    ),
}


@pytest.mark.parametrize("technique", GOALS)
def test_a_goal_is_proved_by(technique, tmp_path):
    statement, trace = GOALS[technique]
    file = tmp_path / "File.lean"
    file.write_text(f"theorem goal {statement} := by\n  sorry\n", encoding="utf-8")
    result = prove(file, Settings(use_library=False, workers=1, polish=False, timeout=200))
    assert [goal.status for goal in result.files[0].goals] == ["proved"]
    assert trace in file.read_text(encoding="utf-8")
