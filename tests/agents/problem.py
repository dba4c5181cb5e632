"""A theorem that needs lemmas, and their proofs, for scripted agents to send."""

import re

DEFINITIONS = """\
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

def mirror : List Nat → List Nat
  | [] => []
  | x :: xs => mirror xs ++ [x]

def twice : List Nat → List Nat
  | [] => []
  | x :: xs => x :: x :: twice xs
"""
STATEMENT = "theorem total_all (xs ys : List Nat) : total (twice (mirror (xs ++ ys))) = 2 * (total ys + total xs)"
PROBLEM = f"{DEFINITIONS}\n{STATEMENT} := by\n  sorry -- think of each function alone\n"

APPEND = "lemma total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by\n  "
MIRROR = "theorem total_mirror (xs : List Nat) : total (mirror xs) = total xs := by\n  "
TWICE = "theorem total_twice (xs : List Nat) : total (twice xs) = 2 * total xs := by\n  "
BY_APPEND = "induction xs <;> simp [total, *] <;> omega"
BY_MIRROR = "induction xs <;> simp [mirror, total, total_append, *] <;> omega"
BY_TWICE = "induction xs <;> simp [twice, total, *] <;> omega"
MAIN = f"{STATEMENT} := by\n  rw [total_twice, total_mirror, total_append]\n  omega"
WHOLE = "\n\n".join([APPEND + BY_APPEND, MIRROR + BY_MIRROR, TWICE + BY_TWICE, MAIN])
SKETCH = "\n\n".join([APPEND + "sorry", MIRROR + "sorry", TWICE + "sorry", MAIN])


def number(name, text):
    return int(re.search(rf"#(\d+) {name}\b", text)[1])
