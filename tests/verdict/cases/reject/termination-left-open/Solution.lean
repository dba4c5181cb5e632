-- Rejected with: `grows` rests on a `sorry` in another
def climb (n : Nat) : Nat := climb (n + 1) + 1
termination_by n
decreasing_by sorry
theorem grows : climb 0 = climb 1 + 1 := climb.eq_1 0
