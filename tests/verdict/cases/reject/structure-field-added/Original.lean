structure Box where
  size : Nat
theorem empty (box : Box) : box.size = 0 := sorry
