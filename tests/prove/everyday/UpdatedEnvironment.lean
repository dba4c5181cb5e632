inductive Term where
  | var (n : Nat) | plus (a b : Term) | bind (n : Nat) (a b : Term)
def Term.value (ρ : Nat → Nat) : Term → Nat
  | .var n => ρ n
  | .plus a b => a.value ρ + b.value ρ
  | .bind n a b => b.value fun m => if m = n then a.value ρ else ρ m
def Term.free : Term → List Nat
  | .var n => [n]
  | .plus a b => a.free ++ b.free
  | .bind n a b => a.free ++ b.free.filter (· != n)
theorem value_congr (ρ σ : Nat → Nat) (t : Term) (h : ∀ x ∈ t.free, ρ x = σ x) : t.value ρ = t.value σ := sorry
