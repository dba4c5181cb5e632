/-! Each goal as it stands is no induction hypothesis: it says nothing of a loop that is under way. -/

def firstAbove (xs : Array Nat) (limit i : Nat) : Nat :=
  if i < xs.size then if xs[i]! > limit then i else firstAbove xs limit (i + 1) else i

def IsFirst (xs : Array Nat) (limit r : Nat) : Prop :=
  r ≤ xs.size ∧ ∀ j, j < r → xs[j]! ≤ limit

theorem counter (xs : Array Nat) (limit : Nat) : IsFirst xs limit (firstAbove xs limit 0) := by
  sorry

def peak (xs : List Int) (floor : Int) : Int :=
  xs.foldl (fun best x => if best < x then x else best) floor

theorem fold (xs : List Int) (floor : Int) : ∀ i, i < xs.length → xs[i]! ≤ peak xs floor := by
  sorry

def hasZero (xs : Array Int) : Bool := Id.run do
  for i in [0:xs.size] do
    if xs[i]! = 0 then return true
  return false

theorem earlyReturn (xs : Array Int) : hasZero xs = true ↔ ∃ i, i < xs.size ∧ xs[i]! = 0 := by
  sorry

def tally (xs : Array Int) : Nat × Nat := Id.run do
  let mut gains := 0
  let mut losses := 0
  for x in xs do
    if x > 0 then gains := gains + 1 else losses := losses + 1
  return (gains, losses)

theorem twoCounts (xs : Array Int) : (tally xs).1 + (tally xs).2 = xs.size := by
  sorry

def lastZero : List Nat → Nat → Option Nat → Option Nat
  | [], _, found => found
  | x :: rest, i, found => lastZero rest (i + 1) (if x = 0 then some i else found)

def IsZeroAt (xs : List Nat) : Option Nat → Prop
  | none => ∀ i, i < xs.length → xs[i]! ≠ 0
  | some i => i < xs.length ∧ xs[i]! = 0

theorem list (xs : List Nat) : IsZeroAt xs (lastZero xs 0 none) := by
  sorry
