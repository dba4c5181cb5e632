import Swarm.Arithmetic.Polynomial

/-! Finds inequalities that add up to `0 < 0`, by the first phase of the simplex method, in exact arithmetic. -/

namespace Swarm.Arithmetic

inductive Sign where
  | zero | nonnegative | positive
  deriving BEq, Inhabited

private def maxPivots := 150

/-- The columns with a positive weight in some solution of `rows · x = 0` and `last · x = 1` with `x ≥ 0`. -/
private def support? (rows : Array (Array Rat)) (last : Array Rat) : Option (Array Nat) := Id.run do
  let width := last.size
  let mut table := (rows.map (·.push 0)).push (last.push 1)
  -- Each row starts with an artificial variable, and `cost` is the sum of the rows that still have theirs.
  let mut basis : Array (Option Nat) := .replicate table.size none
  let mut cost := table.foldl (Array.zipWith (· + ·)) (.replicate (width + 1) 0)
  for _ in [:maxPivots] do
    if cost[width]! == 0 then
      return some <| (basis.zip table).filterMap fun (column?, row) => column?.filter fun _ => row[width]! != 0
    -- Bland's rule cannot cycle, and prefers the simple columns, which come first.
    let some column := (cost.findIdx? (0 < ·)).filter (· < width) | return none
    let candidates := (Array.range table.size).filter fun index => (0 : Rat) < table[index]![column]!
    let rank (index : Nat) := (table[index]![width]! / table[index]![column]!, basis[index]!.elim 0 (· + 1))
    let some leaving := candidates.getMax? fun a b => (rank b).1 < (rank a).1 || (rank b).1 == (rank a).1 && (rank b).2 < (rank a).2
      | return none
    let pivot := table[leaving]!.map (· / table[leaving]![column]!)
    let eliminate (row : Array Rat) :=
      let factor := row[column]!
      if factor == 0 then row else row.zipWith (fun a b => if b == 0 then a else a - factor * b) pivot
    table := (table.map eliminate).set! leaving pivot
    cost := eliminate cost
    basis := basis.set! leaving column
  return none

/-- The indices of constraints that contradict each other, taking each monomial for an unknown of its own. -/
def contradiction? (constraints : Array (Polynomial × Sign)) : Option (Array Nat) := do
  let signed := constraints.zipIdx.flatMap fun ((p, sign), index) =>
    if sign == .zero then #[(p, sign, some index), (-p, sign, some index)] else #[(p, sign, some index)]
  let columns := #[(1, Sign.positive, none)] ++ signed
  let monomials := (columns.toList.flatMap (·.1.terms.map (·.1))).eraseDups.toArray
  let rows := monomials.map fun monomial => columns.map (·.1.coefficient monomial)
  let used ← support? rows (columns.map fun (_, sign, _) => if sign == .positive then 1 else 0)
  return (used.filterMap (columns[·]!.2.2)).qsort

end Swarm.Arithmetic
