/-! A table of settings in which the first entry for a key counts. -/

abbrev Table := List (Nat × Nat)

def find (key : Nat) : Table → Option Nat
  | [] => none
  | (k, v) :: rest => if k = key then some v else find key rest

def forget (key : Nat) : Table → Table
  | [] => []
  | (k, v) :: rest => if k = key then forget key rest else (k, v) :: forget key rest

def keys : Table → List Nat
  | [] => []
  | entry :: rest => entry.1 :: keys rest

theorem find_head (k v : Nat) (t : Table) : find k ((k, v) :: t) = some v := by sorry

theorem length_keys (t : Table) : (keys t).length = t.length := by sorry

theorem keys_append (s t : Table) : keys (s ++ t) = keys s ++ keys t := by sorry

theorem find_forget (k : Nat) (t : Table) : find k (forget k t) = none := by sorry

theorem find_forget_other (j k : Nat) (t : Table) (h : j ≠ k) : find j (forget k t) = find j t := by sorry

theorem length_forget (k : Nat) (t : Table) : (forget k t).length ≤ t.length := by sorry

theorem forget_comm (j k : Nat) (t : Table) : forget j (forget k t) = forget k (forget j t) := by sorry

theorem find_eq_none (k : Nat) (t : Table) : find k t = none ↔ k ∉ keys t := by sorry
