example (n : Nat) : 0 < n := sorry
