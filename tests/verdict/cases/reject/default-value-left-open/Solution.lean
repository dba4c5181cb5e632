-- Rejected with: `Box.fine` has a `sorry`
structure Box where
  fine : 1 < 2 := sorry
