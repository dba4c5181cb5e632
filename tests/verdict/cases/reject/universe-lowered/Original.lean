theorem same (α : Type u) (a : α) : a = a := sorry
