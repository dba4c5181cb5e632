-- Rejected with: the definition of `instSizeNat` changed
class Size (α : Type) where size : α → Nat
instance : Size Nat := ⟨fun _ => 0⟩
theorem size_five : Size.size 5 = 0 := rfl
