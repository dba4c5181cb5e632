inductive Expr where
  | num (n : Nat) | plus (a b : Expr)
inductive Op where
  | push (n : Nat) | add
def Expr.value : Expr → Nat
  | .num n => n
  | .plus a b => a.value + b.value
def Op.step : Op → List Nat → Option (List Nat)
  | .push n, s => some (n :: s)
  | .add, b :: a :: s => some ((a + b) :: s)
  | _, _ => none
def run : List Op → List Nat → Option (List Nat)
  | [], s => some s
  | op :: ops, s => op.step s >>= run ops
def Expr.compile : Expr → List Op
  | .num n => [.push n]
  | .plus a b => a.compile ++ b.compile ++ [.add]
theorem run_compile_nil (e : Expr) : run e.compile [] = some [e.value] := sorry
