-- Imported theorems look like axioms inside a module.
module
public section
@[expose] def twice (n : Nat) := n + n
def sealed (n : Nat) : Fin (n + 1) := ⟨n, by omega⟩
private theorem step (xs : List Nat) : xs.reverse.length = xs.length := by simp
theorem twice_length (xs : List Nat) : twice xs.reverse.length = 2 * xs.length := by grind [twice, step]
end
theorem hidden (a b : Nat) : a + b = b + a := Nat.add_comm a b
example : sealed 0 = 0 := rfl
