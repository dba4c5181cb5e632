/-! Closed ranges of integers. -/

structure Range where
  low : Int
  high : Int

def Range.Has (r : Range) (x : Int) : Prop := r.low ≤ x ∧ x ≤ r.high

def Range.meet (r s : Range) : Range := ⟨max r.low s.low, min r.high s.high⟩

def Range.shift (r : Range) (d : Int) : Range := ⟨r.low + d, r.high + d⟩

def Range.clamp (r : Range) (x : Int) : Int := if x < r.low then r.low else if r.high < x then r.high else x

theorem shift_zero (r : Range) : r.shift 0 = r := by sorry

theorem meet_self (r : Range) : r.meet r = r := by sorry

theorem meet_comm (r s : Range) : r.meet s = s.meet r := by sorry

theorem has_meet (r s : Range) (x : Int) : (r.meet s).Has x ↔ r.Has x ∧ s.Has x := by sorry

theorem has_shift (r : Range) (d x : Int) (h : r.Has x) : (r.shift d).Has (x + d) := by sorry

theorem clamp_of_has (r : Range) (x : Int) (h : r.Has x) : r.clamp x = x := by sorry

theorem has_clamp (r : Range) (x : Int) (h : r.low ≤ r.high) : r.Has (r.clamp x) := by sorry

theorem clamp_mono (r : Range) (x y : Int) (h : r.low ≤ r.high) (le : x ≤ y) : r.clamp x ≤ r.clamp y := by sorry
