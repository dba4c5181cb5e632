def headOr : List Nat → Nat
  | [] => 0
  | x :: _ => x
def index (n : Nat) : Fin (n + 1) := ⟨0, by omega⟩
def both (n : Nat) : Fin (n + 1) × Nat := (⟨0, sorry⟩, match some n with | none => 0 | some k => k)
infixl:65 " +++ " => List.append
inductive Colour | red | green deriving DecidableEq, Repr
theorem headOr_nil : headOr ([] +++ []) = (index 3).val := by sorry
macro "state_it" : command => `(theorem hygienic : 1 = 1 := rfl)
state_it
