module
public section
@[expose] def twice (n : Nat) := n + n
def sealed (n : Nat) : Fin (n + 1) := ⟨n, sorry⟩
theorem twice_length (xs : List Nat) : twice xs.reverse.length = 2 * xs.length := by sorry
end
theorem hidden (a b : Nat) : a + b = b + a := sorry
example : sealed 0 = 0 := sorry
