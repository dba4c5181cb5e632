example : 1 = 1 := sorry
example : 1 = 2 := sorry
