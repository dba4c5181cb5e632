import Swarm.Arithmetic.Polynomial

/-! Finds inequalities that add up to `0 < 0`, by the first phase of the simplex method, in exact arithmetic. -/

namespace Swarm.Arithmetic

inductive Sign where
  | zero | nonnegative | positive
  deriving BEq, Inhabited

/-- The rows in which a column is not 0, with its entries there. -/
private abbrev Column := List (Nat × Int)

private def maxPivots := 120

/--
The positive weights of the columns in some nonnegative combination that is 1 in row 0 and 0 in the other rows.
This is the revised method: it keeps only the inverse of the basis, whose first column is also the solution so far.
-/
private def support? (height : Nat) (columns : Array Column) : Option (Array (Nat × Rat)) := Id.run do
  let mut inverse : Array (Array Rat) := (Array.range height).map fun row => (Array.replicate height 0).set! row 1
  -- `none` is the row's artificial variable. The aim is to bring all of those to 0.
  let mut basis : Array (Option Nat) := .replicate height none
  let sizes := columns.map fun column => (column.map (·.2.natAbs)).sum
  for _ in [:maxPivots] do
    let artificial := (inverse.zip basis).filter (·.2.isNone) |>.map (·.1)
    let prices := artificial.foldl (Array.zipWith (· + ·)) (.replicate height (0 : Rat))
    if prices[0]! == 0 then
      return some <| (basis.zip inverse).filterMap fun (column?, row) => column?.map (·, row[0]!) |>.filter (·.2 != 0)
    let denominator := prices.foldl (Nat.lcm · ·.den) 1
    let prices : Array Int := prices.map fun price : Rat => price.num * (denominator / price.den : Nat)
    let gains : Array Int := columns.map fun column => (column.map fun (row, entry) => prices[row]! * entry).sum
    let some entering := ((Array.range columns.size).filter fun index => (0 : Int) < gains[index]!).getMax?
      fun a b => gains[a]! * sizes[b]! < gains[b]! * sizes[a]! | return none
    let direction : Array Rat := inverse.map fun row => (columns[entering]!.map fun (index, entry) => row[index]! * (entry : Rat)).sum
    -- Breaking ties by the whole row rules out cycling.
    let isLater (a b : Nat) := (List.range height).findSome? (fun index =>
      let (x, y) := (inverse[a]![index]! * direction[b]!, inverse[b]![index]! * direction[a]!)
      if x == y then none else some (decide (y < x))) |>.getD false
    let some leaving := ((Array.range height).filter fun row => (0 : Rat) < direction[row]!).getMax? isLater | return none
    let pivot := inverse[leaving]!.map (· / direction[leaving]!)
    inverse := (inverse.zipWith (bs := direction) fun row factor =>
      if factor == 0 then row else row.zipWith (fun a b => if b == 0 then a else a - factor * b) pivot).set! leaving pivot
    basis := basis.set! leaving entering
  return none

/-- The indices and weights of constraints that contradict each other, taking each monomial for an unknown of its own. -/
def contradiction? (constraints : Array (Polynomial × Sign)) : Option (Array (Nat × Rat)) := do
  let signed := #[((1 : Polynomial), Sign.positive, none)] ++ constraints.zipIdx.flatMap fun ((p, sign), index) =>
    if sign == .zero then #[(p, sign, some (index, (1 : Rat))), (-p, sign, some (index, -1))] else #[(p, sign, some (index, 1))]
  let mut rows : Std.HashMap Monomial Nat := {}
  let mut columns := #[]
  for (p, sign, _) in signed do
    for (monomial, _) in p.terms do rows := rows.insertIfNew monomial (rows.size + 1)
    let denominator := p.denominator
    let entries := p.terms.map fun (monomial, c) => (rows[monomial]!, c.num * (denominator / c.den : Nat))
    columns := columns.push (if sign == .positive then (0, 1) :: entries else entries)
  let weights := (← support? (rows.size + 1) columns).filterMap fun (column, weight) =>
    let (p, _, source?) := signed[column]!
    source?.map fun (index, direction) => (index, weight * direction * p.denominator)
  return weights.qsort (·.1 < ·.1)

end Swarm.Arithmetic
