partial def pick (n : Nat) : Fin 2 := if n > 9 then ⟨5, sorry⟩ else pick (n + 1)
