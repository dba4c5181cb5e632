structure Box where
  fine : 1 < 2 := sorry
