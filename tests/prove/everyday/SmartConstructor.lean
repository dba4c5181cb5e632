inductive Sum' where
  | num (n : Nat) | hole | plus (a b : Sum')
def Sum'.value (x : Nat) : Sum' → Nat
  | .num n => n
  | .hole => x
  | .plus a b => a.value x + b.value x
def join : Sum' → Sum' → Sum'
  | .num 0, b => b
  | .num a, .num b => .num (a + b)
  | a, b => .plus a b
def Sum'.fold : Sum' → Sum'
  | .plus a b => join a.fold b.fold
  | e => e
theorem value_fold (x : Nat) (e : Sum') : e.fold.value x = e.value x := sorry
