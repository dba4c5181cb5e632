theorem comm.{u} {α : Sort u} (a b : α) : a = b → b = a := sorry
