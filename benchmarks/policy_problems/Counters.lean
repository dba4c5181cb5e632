/-! Binary counters, the lowest digit first. -/

def amount : List Bool → Nat
  | [] => 0
  | false :: ds => 2 * amount ds
  | true :: ds => 2 * amount ds + 1

def tick : List Bool → List Bool
  | [] => [true]
  | false :: ds => true :: ds
  | true :: ds => false :: tick ds

def lit : List Bool → Nat
  | [] => 0
  | d :: ds => (if d then 1 else 0) + lit ds

def invert : List Bool → List Bool
  | [] => []
  | d :: ds => (!d) :: invert ds

theorem amount_five : amount [true, false, true] = 5 := by sorry

theorem amount_odd (ds : List Bool) : amount (true :: ds) % 2 = 1 := by sorry

theorem tick_ne_nil (ds : List Bool) : tick ds ≠ [] := by sorry

theorem amount_tick (ds : List Bool) : amount (tick ds) = amount ds + 1 := by sorry

theorem amount_lt (ds : List Bool) : amount ds < 2 ^ ds.length := by sorry

theorem invert_invert (ds : List Bool) : invert (invert ds) = ds := by sorry

theorem lit_invert (ds : List Bool) : lit (invert ds) + lit ds = ds.length := by sorry

theorem lit_tick (ds : List Bool) : lit (tick ds) ≤ lit ds + 1 := by sorry

theorem amount_dark (n : Nat) : amount (List.replicate n false) = 0 := by sorry

theorem amount_pad (ds : List Bool) : amount (ds ++ [false]) = amount ds := by sorry
