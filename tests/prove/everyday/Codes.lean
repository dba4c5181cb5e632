def digit? (c : Char) : Option Nat := if '0' ≤ c ∧ c ≤ '7' then some (c.toNat - '0'.toNat) else none
theorem digit?_spec (c : Char) (v : Nat) (h : digit? c = some v) : v < 8 ∧ c.isDigit := sorry
theorem not_upper (c : Char) : c.toLower.isUpper = false := sorry
def dim (a b : UInt8) : UInt8 := if a < b then 0 else a - b
theorem dim_toNat (a b : UInt8) : (dim a b).toNat = a.toNat - b.toNat := sorry
theorem aligned (x g : Int) (h : 0 < g) : g ∣ x - x % g ∧ x < x - x % g + g := sorry
theorem cheapest (xs : List Nat) (h : xs ≠ []) : xs.min?.getD 0 ∈ xs := sorry
theorem leading (cs : List Char) : ∀ c ∈ cs.takeWhile (· == ' '), c = ' ' := sorry
