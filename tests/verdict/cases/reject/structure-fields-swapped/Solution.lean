-- Rejected with: the definition of `Span.low` changed
structure Span where
  high : Nat
  low : Nat
theorem low_first : (Span.mk 1 0).low = 0 := rfl
