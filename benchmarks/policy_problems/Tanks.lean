/-! A tank that leaks, and a log of its levels. -/

def leak (level : Nat) : Nat → Nat
  | 0 => level
  | n + 1 => leak level n - 2

def capped (cap : Nat) : List Nat → List Nat
  | [] => []
  | x :: xs => min x cap :: capped cap xs

def peak : List Nat → Nat
  | [] => 0
  | x :: xs => max x (peak xs)

def spills (cap : Nat) : List Nat → Nat
  | [] => 0
  | x :: xs => if cap < x then spills cap xs + 1 else spills cap xs

theorem peak_pair (a b : Nat) : peak [a, b] = peak [b, a] := by sorry

theorem leak_eq (level n : Nat) : leak level n = level - 2 * n := by sorry

theorem leak_leak (level m n : Nat) : leak (leak level m) n = leak level (m + n) := by sorry

theorem capped_capped (cap : Nat) (xs : List Nat) : capped cap (capped cap xs) = capped cap xs := by sorry

theorem peak_capped (cap : Nat) (xs : List Nat) : peak (capped cap xs) = min (peak xs) cap := by sorry

theorem peak_append (a b : List Nat) : peak (a ++ b) = max (peak a) (peak b) := by sorry

theorem le_peak (x : Nat) (xs : List Nat) (h : x ∈ xs) : x ≤ peak xs := by sorry

theorem spills_capped (cap : Nat) (xs : List Nat) : spills cap (capped cap xs) = 0 := by sorry

theorem spills_zero (cap : Nat) (xs : List Nat) : spills cap xs = 0 ↔ peak xs ≤ cap := by sorry

theorem peak_le_sum (xs : List Nat) : peak xs ≤ xs.sum := by sorry
