/-! A machine with one register. -/

inductive Op where
  | add (k : Nat)
  | double
  | skip

def Op.apply (r : Nat) : Op → Nat
  | .add k => r + k
  | .double => 2 * r
  | .skip => r

def run (r : Nat) : List Op → Nat
  | [] => r
  | o :: os => run (o.apply r) os

def strip : List Op → List Op
  | [] => []
  | .skip :: os => strip os
  | o :: os => o :: strip os

def price : List Op → Nat
  | [] => 0
  | .double :: os => 2 + price os
  | _ :: os => 1 + price os

theorem run_twice (r : Nat) : run r [.double, .double] = 4 * r := by sorry

theorem le_apply (r : Nat) (o : Op) : r ≤ o.apply r := by sorry

theorem apply_mono (r s : Nat) (o : Op) (h : r ≤ s) : o.apply r ≤ o.apply s := by sorry

theorem run_append (r : Nat) (a b : List Op) : run r (a ++ b) = run (run r a) b := by sorry

theorem run_strip (r : Nat) (os : List Op) : run r (strip os) = run r os := by sorry

theorem run_steps (r n : Nat) : run r (List.replicate n (.add 3)) = r + 3 * n := by sorry

theorem length_le_price (os : List Op) : os.length ≤ price os := by sorry

theorem price_append (a b : List Op) : price (a ++ b) = price a + price b := by sorry

theorem length_strip (os : List Op) : (strip os).length ≤ os.length := by sorry

theorem le_run (r : Nat) (os : List Op) : r ≤ run r os := by sorry
