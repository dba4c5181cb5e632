class Mon (α : Type) extends Mul α where
  one : α
  assoc : ∀ a b c : α, a * b * c = a * (b * c)
  mul_one : ∀ a : α, a * one = a
structure Peak where
  height : Nat
instance : Mon Peak where
  mul a b := ⟨max a.height b.height⟩
  one := ⟨0⟩
  assoc := sorry
  mul_one := sorry
def power [Mon α] (a : α) : Nat → α
  | 0 => Mon.one
  | n + 1 => power a n * a
theorem power_add [Mon α] (a : α) (m n : Nat) : power a (m + n) = power a m * power a n := sorry
