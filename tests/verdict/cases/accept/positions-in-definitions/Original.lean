-- A longer proof moves the lines that `panic!` records.
theorem first (n : Nat) : n + 0 = n := sorry

def pick (xs : List Nat) : Nat :=
  match xs with
  | [] => panic! "empty"
  | [_] => unreachable!
  | x :: _ => assert! x > 0; x

def small (n : Nat) (_ : n < 5 := by omega) : Nat := Id.run do
  let mut total := 0
  for i in [0:n] do
    if let some j := [1, 2][i]? then total := total + j
  return total

structure Point where
  x : Nat := panic! "unset"
  small : x < x + 1 := by omega
  deriving Repr

inductive Colour | red | green (shade : Nat)
  deriving BEq, Hashable, Ord, DecidableEq, Repr, Inhabited

macro "twice " t:term : term => `(let y := $t; y + y)
notation "⟪" a "⟫" => fun z => z + a

theorem second : pick [1, 2] + (twice 1) = ⟪1⟫ 2 := sorry
