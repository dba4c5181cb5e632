-- Rejected with: `Box
structure Box where
  size : Nat
  impossible : False
theorem empty (box : Box) : box.size = 0 := box.impossible.elim
