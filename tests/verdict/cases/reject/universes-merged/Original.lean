theorem lift.{u, v} (_ : Type v) (α : Type u) : ∃ β : Type v, Nonempty (α → β) := sorry
