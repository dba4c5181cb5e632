def climb (n : Nat) : Nat := climb (n + 1) + 1
termination_by n
decreasing_by sorry
theorem grows : climb 0 = climb 1 + 1 := sorry
