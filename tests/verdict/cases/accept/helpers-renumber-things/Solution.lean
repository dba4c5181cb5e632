-- A helper takes over the matcher and the auxiliary proof of a later definition.
def helper : List Nat → Nat
  | [] => 7
  | x :: _ => x
def helperIndex (n : Nat) : Fin (n + 1) := ⟨0, by omega⟩
macro "finish" : tactic => `(tactic| rfl)
def headOr : List Nat → Nat
  | [] => 0
  | x :: _ => x
def index (n : Nat) : Fin (n + 1) := ⟨0, by omega⟩
def both (n : Nat) : Fin (n + 1) × Nat := (⟨0, by match n with | 0 => omega | _ + 1 => omega⟩, match some n with | none => 0 | some k => k)
infixl:65 " +++ " => List.append
inductive Colour | red | green deriving DecidableEq, Repr
theorem headOr_nil : headOr ([] +++ []) = (index 3).val := by finish
macro "state_it" : command => `(theorem hygienic : 1 = 1 := rfl)
state_it
