/-- Reverses a list in quadratic time, which is easy to reason about. -/
def mirror : List α → List α
  | [] => []
  | x :: xs => mirror xs ++ [x]

/-- Reverses a list in linear time, onto an accumulator. -/
def mirrorOnto : List α → List α → List α
  | [], acc => acc
  | x :: xs, acc => mirrorOnto xs (x :: acc)

theorem mirror_mirror (xs : List α) : mirror (mirror xs) = xs := by
  sorry

theorem mirrorOnto_nil (xs : List α) : mirrorOnto xs [] = mirror xs := by
  sorry
