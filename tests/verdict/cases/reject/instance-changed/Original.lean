class Size (α : Type) where size : α → Nat
instance : Size Nat := ⟨fun n => n⟩
theorem size_five : Size.size 5 = 0 := sorry
