"""`swarm prove`, start to exit, against one plain `lean` run of the solved file.

python benchmarks/prove_speed.py [REPEATS]
"""

import sys
from functools import partial

from timing import EXAMPLES, SWARM, lean_seconds, paired, scratch, seconds

SUM = "def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => x + total xs\n"
EASY = {
    "linear arithmetic": "theorem t (a b : Nat) (h : a ≤ b) : a < b + 1 := by\n  sorry\n",
    "simp": "theorem t (xs : List Nat) : (xs ++ []).reverse.length = xs.length := by\n  sorry\n",
    "one induction": SUM + "theorem t (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by\n  sorry\n",
}


def prover(folder, name, text, *options):
    """Times a proof of the text, with an empty library unless the options name one."""
    (folder / f"{name}.lean").write_text(text, encoding="utf-8")

    def run():
        for stored in folder.glob("library.db*"):
            stored.unlink()
        return seconds([*SWARM, "prove", f"{name}.lean", "--output", "Solved.lean", *options], cwd=folder)

    return run


def main(repeats):
    with scratch() as folder:
        cases = {name: (text, (), "4x") for name, text in EASY.items()}
        cases["again, from the library"] = ((EXAMPLES / "Reverse.lean").read_text(), ("--library", "kept.db"), "4x")
        print(f"{'':26}{'swarm':>8}{'lean':>8}{'ratio':>8}  target")
        for name, (text, options, target) in cases.items():
            plain = partial(lean_seconds, folder / "Solved.lean")
            ours, theirs, ratio = paired(prover(folder, "Easy", text, *options), plain, repeats)
            print(f"{name:26}{ours:7.2f}s{theirs:7.2f}s{ratio:7.1f}x  {target}", flush=True)
        ours, theirs, ratio = paired(
            partial(seconds, [*SWARM, "--help"]), partial(seconds, [sys.executable, "-c", "import typer"]), repeats
        )
        print(f"{'--help against typer':26}{ours:7.2f}s{theirs:7.2f}s{ratio:7.1f}x  4x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 7)
