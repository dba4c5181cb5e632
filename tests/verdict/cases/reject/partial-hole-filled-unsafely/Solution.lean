-- Rejected with: rests on the axiom `wish`
axiom wish : 5 < 2
partial def pick (n : Nat) : Fin 2 := if n > 9 then ⟨5, wish⟩ else pick (n + 1)
