def has (x : Nat) : List Nat → Bool
  | [] => false
  | y :: ys => x == y || has x ys
def without (x : Nat) : List Nat → List Nat
  | [] => []
  | y :: ys => if x = y then ys else y :: without x ys
def affords : List Nat → List Nat → Bool
  | [], _ => true
  | x :: xs, ys => has x ys && affords xs (without x ys)
theorem length_le_of_affords (a b : List Nat) (h : affords a b = true) : a.length ≤ b.length := sorry
