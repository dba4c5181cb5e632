/-! Sums and sequences with closed forms. -/

def odds : Nat → Nat
  | 0 => 0
  | n + 1 => odds n + (2 * n + 1)

def doublings : Nat → Nat
  | 0 => 0
  | n + 1 => 2 * doublings n + 1

def stride (start step : Nat) : Nat → Nat
  | 0 => start
  | n + 1 => stride (start + step) step n

def countdown : Nat → List Nat
  | 0 => []
  | n + 1 => n :: countdown n

theorem odds_four : odds 4 = 16 := by sorry

theorem doublings_odd (n : Nat) : doublings (n + 1) % 2 = 1 := by sorry

theorem length_countdown (n : Nat) : (countdown n).length = n := by sorry

theorem le_doublings (n : Nat) : n ≤ doublings n := by sorry

theorem doublings_eq (n : Nat) : doublings n + 1 = 2 ^ n := by sorry

theorem odds_eq (n : Nat) : odds n = n * n := by sorry

theorem mem_countdown (k n : Nat) : k ∈ countdown n ↔ k < n := by sorry

theorem stride_eq (start step n : Nat) : stride start step n = start + n * step := by sorry
