-- Rejected with: the universe parameters of `same` changed
theorem same (α : Type) (a : α) : a = a := rfl
