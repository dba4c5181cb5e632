-- Termination proofs, local functions and mutual blocks.
def log2 (n : Nat) : Nat := if h : n < 2 then 0 else log2 (n / 2) + 1
termination_by n
decreasing_by omega

def gcd' (a b : Nat) : Nat := if h : b = 0 then a else gcd' b (a % b)
termination_by b
decreasing_by exact Nat.mod_lt _ (by omega)

def total (xs : List Nat) : Nat := go xs 0
where go : List Nat → Nat → Nat
  | [], sum => sum
  | x :: xs, sum => go xs (sum + x)

theorem total_nil : total [] = 0 := helper
where helper : total.go [] 0 = 0 := rfl

mutual
  inductive Even : Nat → Prop | zero : Even 0 | succ : Odd n → Even (n + 1)
  inductive Odd : Nat → Prop | succ : Even n → Odd (n + 1)
end

mutual
  theorem Even.mod : Even n → n % 2 = 0
    | .zero => rfl
    | .succ h => by have := h.mod; omega
  theorem Odd.mod : Odd n → n % 2 = 1
    | .succ h => by have := h.mod; omega
end

inductive Rose | node (children : List Rose)
mutual
  def Rose.size : Rose → Nat | .node children => sizes children + 1
  def sizes : List Rose → Nat | [] => 0 | t :: ts => t.size + sizes ts
end
theorem size_pos (t : Rose) : 0 < t.size := by cases t; simp [Rose.size]
