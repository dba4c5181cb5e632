-- Rejected with: the example at line 1 is missing or changed
example (n : Nat) : 0 ≤ n := by omega
