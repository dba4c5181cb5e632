theorem broken.{unused} : 1 = 2 := sorry
theorem fine : True := sorry
