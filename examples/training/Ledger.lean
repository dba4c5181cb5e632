/-! An account, as the list of what was paid in and out. -/

inductive Entry where
  | credit (amount : Nat)
  | debit (amount : Nat)

def Entry.value : Entry → Int
  | .credit n => n
  | .debit n => -n

def Entry.undo : Entry → Entry
  | .credit n => .debit n
  | .debit n => .credit n

def balance : List Entry → Int
  | [] => 0
  | e :: es => e.value + balance es

def income : List Entry → Nat
  | [] => 0
  | .credit n :: es => n + income es
  | .debit _ :: es => income es

def post (start : Int) : List Entry → Int
  | [] => start
  | e :: es => post (start + e.value) es

theorem balance_singleton (e : Entry) : balance [e] = e.value := by sorry

theorem undo_undo (e : Entry) : e.undo.undo = e := by sorry

theorem value_undo (e : Entry) : e.undo.value = -e.value := by sorry

theorem balance_append (a b : List Entry) : balance (a ++ b) = balance a + balance b := by sorry

theorem income_credits (ns : List Nat) : income (ns.map .credit) = ns.sum := by sorry

theorem income_append (a b : List Entry) : income (a ++ b) = income a + income b := by sorry

theorem balance_le_income (es : List Entry) : balance es ≤ income es := by sorry

theorem post_eq (start : Int) (es : List Entry) : post start es = start + balance es := by sorry
