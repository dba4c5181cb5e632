/-! A lift that obeys buttons and stays within its shaft. -/

inductive Button where
  | up
  | down
  | stay

def Button.opposite : Button → Button
  | .up => .down
  | .down => .up
  | .stay => .stay

def press (top floor : Nat) : Button → Nat
  | .up => if floor < top then floor + 1 else floor
  | .down => floor - 1
  | .stay => floor

def ride (top floor : Nat) : List Button → Nat
  | [] => floor
  | b :: bs => ride top (press top floor b) bs

theorem press_down_le (top floor : Nat) : press top floor .down ≤ floor := by sorry

theorem opposite_opposite (b : Button) : b.opposite.opposite = b := by sorry

theorem press_le_top (top floor : Nat) (b : Button) (h : floor ≤ top) : press top floor b ≤ top := by sorry

theorem press_back (top floor : Nat) (b : Button) (h₀ : 0 < floor) (h₁ : floor < top) :
    press top (press top floor b) b.opposite = floor := by sorry

theorem ride_append (top floor : Nat) (a b : List Button) :
    ride top floor (a ++ b) = ride top (ride top floor a) b := by sorry

theorem ride_stay (top floor n : Nat) : ride top floor (List.replicate n .stay) = floor := by sorry

theorem ride_down (top floor n : Nat) : ride top floor (List.replicate n .down) = floor - n := by sorry

theorem ride_le (top floor : Nat) (bs : List Button) : ride top floor bs ≤ floor + bs.length := by sorry
