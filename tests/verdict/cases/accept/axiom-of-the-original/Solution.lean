-- What the original assumes may be used.
axiom Point : Type
axiom origin : Point
axiom unique (p : Point) : p = origin
theorem all_equal (p q : Point) : p = q := by rw [unique p, unique q]
