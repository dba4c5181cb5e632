opaque secret : Nat := 0
theorem known : secret = 0 := sorry
