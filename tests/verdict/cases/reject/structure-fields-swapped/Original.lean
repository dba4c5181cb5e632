structure Span where
  low : Nat
  high : Nat
theorem low_first : (Span.mk 1 0).low = 0 := sorry
