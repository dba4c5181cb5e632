axiom Point : Type
axiom origin : Point
axiom unique (p : Point) : p = origin
theorem all_equal (p q : Point) : p = q := by sorry
