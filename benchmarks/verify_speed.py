"""`swarm verify` against one plain `lean` run of the solution. Target: at most 4x, and linear in the declarations.

python benchmarks/verify_speed.py [REPEATS]
"""

import sys

from timing import SWARM, lean_seconds, paired, scratch, seconds

TARGET = 4


def many(count):
    return "".join(f"theorem t{i} (a : Nat) : a + {i} ≥ {i} := by HOLE\n" for i in range(count))


REVERSE = """\
def rev : List α → List α
  | [] => []
  | x :: xs => rev xs ++ [x]
theorem rev_append (xs ys : List α) : rev (xs ++ ys) = rev ys ++ rev xs := by HOLE
"""
# The file, and the tactic for its holes.
FILES = {
    "one easy theorem": (many(1), "omega"),
    "induction with grind": (REVERSE, "induction xs <;> grind [rev]"),
    "a module file": ("module\n" + many(1), "omega"),
    "import Lean": ("import Lean\n" + many(1), "omega"),
    "kernel evaluation": (
        "".join(f"theorem k{i} : ∀ a < 60, ∀ b < 60, a * b < {3600 + i} := by HOLE\n" for i in range(6)),
        "decide +kernel",
    ),
    "100 theorems": (many(100), "omega"),
    "1,000 theorems": (many(1000), "omega"),
}


def main(repeats):
    print(f"{'file':24}{'lean':>8}{'verify':>9}{'ratio':>8}   target")
    with scratch() as folder:
        original, solution = folder / "Original.lean", folder / "Solution.lean"
        for name, (text, tactic) in FILES.items():
            original.write_text(text.replace("HOLE", "sorry"), encoding="utf-8")
            solution.write_text(text.replace("HOLE", tactic), encoding="utf-8")
            verify, plain, ratio = paired(
                lambda: seconds([*SWARM, "verify", original, solution]), lambda: lean_seconds(solution), repeats
            )
            print(f"{name:24}{plain:7.2f}s{verify:8.2f}s{ratio:7.1f}x   {TARGET}x", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
