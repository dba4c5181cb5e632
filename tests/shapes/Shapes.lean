theorem after_all (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := by
  constructor <;> sorry

theorem each (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := by
  constructor
  all_goals sorry

theorem listed (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := by constructor; sorry; sorry

theorem crowded (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := by
  constructor
  sorry
  sorry

theorem bracketed (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := by
  refine ⟨?_, ?_⟩
  { sorry }
  (sorry)

theorem alternative (a : Nat) : a ≤ a + 1 := by first | done | sorry

theorem shared (a : Nat) : a ≤ 2 * a := by
  cases a with | zero | succ _ => sorry

theorem arms : ∀ a : Nat, a ≤ 2 * a
  | 0 => sorry
  | _ + 1 => by sorry

theorem sharedArms : ∀ a : Nat, a ≤ 2 * a
  | 0 | _ + 1 => sorry

theorem matched (a : Nat) : a ≤ 2 * a := by
  match a with
  | 0 => sorry
  | _ + 1 => exact sorry

theorem converted (a b : Nat) : a + b + 0 = b + a + 0 := by
  conv in a + b => rw [show a + b = b + a from sorry]

theorem steps (a b : Nat) : a + b < b + a + 2 :=
  calc a + b = b + a := sorry
    _ < b + a + 1 := by sorry
    _ < b + a + 2 := sorry

theorem pair (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := ⟨sorry, by sorry⟩

theorem applied (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := And.intro sorry <| sorry

theorem projected (a : Nat) : a ≤ a + 1 := (sorry : a < a + 1) |> Nat.le_of_lt

theorem bound (a : Nat) : a < a + 2 :=
  have step : a < a + 1 := sorry; Nat.lt_succ_of_lt step

theorem boundAbove (a : Nat) : a < a + 2 := by
  have step : a < a + 1 := sorry
  have _ : a < a + 3 := by sorry -- a remark
  suffices a < a + 1 from Nat.lt_succ_of_lt this
  exact step

theorem split (a : Nat) : a = 0 ∨ 0 < a := if h : a = 0 then sorry else sorry

theorem lambda : ∀ a : Nat, a < a + 1 := fun _ =>
  sorry

theorem ownLine (a : Nat) : a < a + 1 :=
sorry

mutual
/-- A comment with `sorry` in it. -/
theorem left (a : Nat) : a < a + 1 := sorry
theorem right (a : Nat) : a < a + 2 := by sorry
end

structure Range where
  low : Nat
  high : Nat := low + 1
  ordered : low ≤ high + low

def unit : Range := { low := 0, high := 1, ordered := sorry }

def wide (a : Nat) : Range where
  ordered := by sorry
  low := a
  high := a + 5

def byLines (a : Nat) : Range :=
  { ordered := sorry
    low := a, high := a }

def count (a : Nat) : Nat :=
  let rec go (k : Nat) (h : k ≤ a) : Nat := if _ : k < a then go (k + 1) sorry + 1 else 0
  go 0 sorry

def outer (a : Nat) : Fin (a + 1) := ⟨a, inner a⟩
where
  inner (k : Nat) : k < k + 1 := sorry

def halve (a : Nat) : Nat := if h : a = 0 then 0 else halve (a / 2) + halve (a - 1)
termination_by a
decreasing_by all_goals sorry

def looped (xs : Array Nat) : Nat := Id.run do
  let mut total := 0
  if h : 1 < xs.size then
    total := xs[0]'sorry + xs[1]'(by sorry)
  return total

instance : Inhabited (Fin 3) := ⟨⟨1, sorry⟩⟩

universe u in
theorem levels {α : Sort u} {β : Type _} (x : α) (_y : β) : x = x := sorry

theorem «∀ wide» (α₁ : Nat) : α₁ < α₁ + 1 ∧ α₁ < α₁ + 2 := /-	𝔸 -/ ⟨by sorry, by sorry⟩

theorem next (a : Nat) : a < a + 1 := by sorry theorem door (a : Nat) : a < a + 2 := sorry

namespace Nested
  open Nat in
  set_option maxRecDepth 100 in
  @[simp] protected theorem indented (a : Nat) : a < succ a := by
    · · sorry
end Nested

section
variable (n : Nat) (positive : 0 < n)

def last : Fin (n + 1) := ⟨n - 1, sorry⟩

include positive in
theorem included : n - 1 < n := sorry
end
