-- Rejected with: universe level
theorem lift.{u, v} (_ : Type v) (α : Type u) : ∃ β : Type u, Nonempty (α → β) := ⟨α, ⟨id⟩⟩
