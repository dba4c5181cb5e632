-- True, rich in inductions and lemmas, and out of reach, so a search goes on for as long as it is let.
def step (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1
def steps : Nat → Nat → List Nat
  | 0, _ => []
  | k + 1, n => n :: steps k (step n)
def occurs (x : Nat) : List Nat → Bool
  | [] => false
  | y :: ys => x == y || occurs x ys
theorem hard (n m : Nat) (xs : List Nat) : ∃ k, occurs 1 (xs ++ steps (k + m) (n + 1)) = true := by
  sorry
