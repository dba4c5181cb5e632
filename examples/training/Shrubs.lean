/-! Trees that carry their data at the tips. -/

inductive Shrub where
  | tip (weight : Nat)
  | fork (left right : Shrub)

namespace Shrub

def tips : Shrub → Nat
  | tip _ => 1
  | fork l r => l.tips + r.tips

def forks : Shrub → Nat
  | tip _ => 0
  | fork l r => l.forks + r.forks + 1

def weight : Shrub → Nat
  | tip w => w
  | fork l r => l.weight + r.weight

def water (k : Nat) : Shrub → Shrub
  | tip w => tip (w + k)
  | fork l r => fork (l.water k) (r.water k)

def harvest : Shrub → List Nat → List Nat
  | tip w, basket => w :: basket
  | fork l r, basket => l.harvest (r.harvest basket)

def full : Nat → Shrub
  | 0 => tip 1
  | n + 1 => fork (full n) (full n)

theorem weight_twin (s : Shrub) : (fork s s).weight = 2 * s.weight := by sorry

theorem water_zero (s : Shrub) : s.water 0 = s := by sorry

theorem tips_water (k : Nat) (s : Shrub) : (s.water k).tips = s.tips := by sorry

theorem tips_eq_forks (s : Shrub) : s.tips = s.forks + 1 := by sorry

theorem water_water (j k : Nat) (s : Shrub) : (s.water j).water k = s.water (j + k) := by sorry

theorem tips_full (n : Nat) : (full n).tips = 2 ^ n := by sorry

theorem length_harvest (s : Shrub) (basket : List Nat) : (s.harvest basket).length = s.tips + basket.length := by sorry

theorem weight_water (k : Nat) (s : Shrub) : (s.water k).weight = s.weight + k * s.tips := by sorry

end Shrub
