def wages (days first : Nat) : Nat := Id.run do
  let mut (paid, rate) := (0, first)
  for _ in List.range days do
    paid := paid + rate
    rate := rate + 2
  return paid
theorem wages_eq (days first : Nat) : wages days first + days = days * (first + days) := sorry
def fill (litres : Nat) : Nat × Nat := go litres litres 0 where
  go : Nat → Nat → Nat → Nat × Nat
    | 0, left, cans => (cans, left)
    | fuel + 1, left, cans => if 5 ≤ left then go fuel (left - 5) (cans + 1) else (cans, left)
def Accounts (litres : Nat) (r : Nat × Nat) : Prop := 5 * r.1 + r.2 = litres
theorem fill_accounts (litres : Nat) : Accounts litres (fill litres) := sorry
def capped (a : Array Nat) (cap : Nat) : Bool := go 0 where
  go (i : Nat) : Bool := if h : i < a.size then a[i] ≤ cap + i && go (i + 1) else true
theorem capped_iff (a : Array Nat) (cap : Nat) : capped a cap ↔ ∀ i < a.size, a[i]! ≤ cap + i := sorry
def dashes (s : String) : Nat × Nat :=
  s.toList.foldl (fun (d, o) c => if c = '-' then (d + 1, o) else (d, o + 1)) (0, 0)
theorem dashes_spec (s : String) : (dashes s).1 = s.toList.count '-' ∧ (dashes s).1 + (dashes s).2 = s.length := sorry
