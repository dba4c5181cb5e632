inductive Tree (α : Type) where
  | leaf
  | node (left : Tree α) (value : α) (right : Tree α)

namespace Tree

def mirror {α : Type} : Tree α → Tree α
  | leaf => leaf
  | node l x r => node r.mirror x l.mirror

def size {α : Type} : Tree α → Nat
  | leaf => 0
  | node l _ r => l.size + 1 + r.size

def toList {α : Type} : Tree α → List α
  | leaf => []
  | node l x r => l.toList ++ x :: r.toList

def collect {α : Type} : Tree α → List α → List α
  | leaf, acc => acc
  | node l x r, acc => l.collect (x :: r.collect acc)

end Tree

inductive Tally where
  | none
  | more (rest : Tally)

def Tally.plus : Tally → Tally → Tally
  | .none, b => b
  | .more a, b => .more (a.plus b)

def place (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x ≤ y then x :: y :: ys else y :: place x ys

def arrange : List Nat → List Nat
  | [] => []
  | x :: xs => place x (arrange xs)

def ascending : List Nat → Bool
  | x :: y :: rest => x < y && ascending (y :: rest)
  | _ => true

inductive Sorted : List Nat → Prop
  | nil : Sorted []
  | one (x) : Sorted [x]
  | cons {x y rest} : x ≤ y → Sorted (y :: rest) → Sorted (x :: y :: rest)

def digits (n : Nat) : List Nat :=
  if n < 10 then [n] else n % 10 :: digits (n / 10)

def total (xs : List Nat) : Nat := go xs 0 where
  go : List Nat → Nat → Nat
    | [], acc => acc
    | x :: xs, acc => go xs (acc + x)

def largest (xs : Array Nat) : Nat := Id.run do
  let mut best := 0
  for x in xs do
    if x > best then best := x
  return best

structure Span where
  low : Nat
  high : Nat
  valid : low ≤ high

inductive Expr where
  | number (n : Int)
  | plus (a b : Expr)
  | negate (a : Expr)

def Expr.value : Expr → Int
  | number n => n
  | plus a b => a.value + b.value
  | negate a => -a.value

inductive Instruction where
  | push (n : Int)
  | add
  | flip

def perform : Instruction → List Int → List Int
  | .push n, stack => n :: stack
  | .add, b :: a :: stack => (a + b) :: stack
  | .flip, a :: stack => -a :: stack
  | _, stack => stack

def execute : List Instruction → List Int → List Int
  | [], stack => stack
  | i :: rest, stack => execute rest (perform i stack)

def Expr.compile : Expr → List Instruction
  | number n => [.push n]
  | plus a b => a.compile ++ b.compile ++ [.add]
  | negate a => a.compile ++ [.flip]

def ackermann : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ackermann m 1
  | m + 1, n + 1 => ackermann m (ackermann (m + 1) n)

opaque secret : Nat → Nat
