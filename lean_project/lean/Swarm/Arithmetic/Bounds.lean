import Swarm.Arithmetic.Divisors
import Swarm.Arithmetic.Products

/-! Narrows each variable to the range that the hypotheses allow, with a proof for every bound. -/

namespace Swarm.Arithmetic
open Lean

structure Step where
  /-- Of the hypothesis that it adds. -/
  name : String
  /-- Empty for a bound that `omega` sees unaided. -/
  tactic : String
  needs : Array Nat
  deriving Inhabited

structure Bound where
  value : Int
  step : Nat
  deriving Inhabited

structure Range where
  low : Option Bound := none
  high : Option Bound := none
  deriving Inhabited

def Range.values (range : Range) : Option (Array Int) := do
  let (low, high) := ((← range.low).value, (← range.high).value)
  return (Array.range (high + 1 - low).toNat).map fun offset : Nat => low + offset

def Range.steps (range : Range) : Array Nat := (range.low.toArray ++ range.high.toArray).map (·.step)

structure Narrowed where
  problem : Problem
  steps : Array Step
  /-- One for each atom. -/
  ranges : Array Range
  /-- Names in the goal, which the steps must not hide. -/
  taken : Array Name

def Narrowed.fresh (narrowed : Narrowed) (wanted : String) : String :=
  let isFree (name : String) := !narrowed.taken.contains (.mkSimple name) && !narrowed.steps.any (·.name == name)
  let options := wanted :: (List.range (narrowed.taken.size + narrowed.steps.size + 1)).map fun number => s!"{wanted}{number + 1}"
  (options.find? isFree).getD wanted

/-- The steps that these need, themselves included, in order. -/
def Narrowed.needed (narrowed : Narrowed) (wanted : Array Nat) : Array Step :=
  let all := (Array.range narrowed.steps.size).foldr (init := wanted) fun index all =>
    if all.contains index then all ++ narrowed.steps[index]!.needs else all
  narrowed.steps.zipIdx.filter (fun (step, index) => all.contains index && !step.tactic.isEmpty) |>.map (·.1)

/-- When to look for products: never, for all but lower bounds above 1, or always. -/
inductive Effort where
  | linear | modest | full
  deriving BEq

private def maxMagnitude : Int := 10000

/-- The least `b` from `low` to `high` that has a proof, if `high` has one. -/
private partial def bisect (prove : Int → Option α) (low high : Int) : Option (Int × α) := do
  let mut (low, high, best) := (low, high, ← prove high)
  -- Bounds tend to be near the low end, so gallop from there.
  let mut stride := 1
  while low < high do
    let trial := min (low + stride - 1) ((low + high) / 2)
    match prove trial with
    | some proof => (high, best) := (trial, proof)
    | none => (low, stride) := (trial + 1, stride * 8)
  return (high, best)

/-- Improves the upper bound of an atom or, if `direction` is -1, the lower. -/
private def Narrowed.tighten (narrowed : Narrowed) (index : Nat) (direction : Int) (effort : Effort) : Narrowed := Option.getD (dflt := narrowed) do
  let { problem, steps, ranges, .. } := narrowed
  let (atom, range) := (problem.atoms[index]!, ranges[index]!)
  let (current, opposite) := if direction == 1 then (range.high, range.low) else (range.low, range.high)
  let x := (Polynomial.atom index).scale direction
  let atMost (limit : Int) :=
    let beyond := problem.assume #[{ polynomial := x - .constant limit - 1, sign := .nonnegative }]
    if effort == .linear || effort == .modest && direction == -1 && limit < -1 then beyond.refuteLinearly? else beyond.refute?
  let high := current.elim maxMagnitude (direction * ·.value - 1)
  let low := opposite.elim (-maxMagnitude) (direction * ·.value)
  guard (low ≤ high)
  let (limit, proof) ← bisect atMost low high
  let bound : Bound := { value := direction * limit, step := steps.size }
  let name := narrowed.fresh (if atom.term.isFVar then s!"h{atom.text}" else "h")
  let claim := if direction == 1 then s!"{atom.text} ≤ {bound.value}" else s!"{bound.value} ≤ {atom.text}"
  let tactic := if proof.hints.isEmpty then "" else provedBy s!"have {name} : {claim}" (#["false_or_by_contra"] ++ proof.tactics)
  -- The bound replaces the weaker ones, which would only multiply the products.
  let others := problem.facts.filter fun fact => fact.sign == .zero || (fact.polynomial + x).degree > 0
  return { narrowed with
    problem := { problem with facts := others.push { polynomial := .constant limit - x, sign := .nonnegative, steps := #[steps.size] } }
    steps := steps.push { name, tactic, needs := proof.steps }
    ranges := ranges.set! index (if direction == 1 then { range with high := bound } else { range with low := bound }) }

/-- Proves that one variable exceeds another, which bounds both when their squares differ by a number. -/
private def Narrowed.order (narrowed : Narrowed) (a b : Nat) : Narrowed := Option.getD (dflt := narrowed) do
  let { problem, steps, ranges, .. } := narrowed
  let gap := Polynomial.atom a - .atom b
  guard (a != b && ranges[a]!.high.isNone && problem.atoms[a]!.domain == problem.atoms[b]!.domain)
  let proof ← (problem.assume #[{ polynomial := -gap, sign := .nonnegative }]).refute?
  guard (!proof.hints.isEmpty)
  let name := narrowed.fresh "h"
  let tactic := provedBy s!"have {name} : {problem.atoms[b]!.text} < {problem.atoms[a]!.text}" (#["false_or_by_contra"] ++ proof.tactics)
  return { narrowed with
    problem := problem.assume #[{ polynomial := gap - 1, sign := .nonnegative, steps := #[steps.size] }]
    steps := steps.push { name, tactic, needs := proof.steps } }

/-- A divisor is no larger in size than its multiple. -/
private def Narrowed.limit (narrowed : Narrowed) (found : Divisor) : Narrowed :=
  let { problem, steps, .. } := narrowed
  let name := narrowed.fresh "size"
  let text := problem.text found.divisor
  let proof := #[found.stated problem "divides", "have := Int.le_of_dvd (by omega) divides",
    "have := Int.le_of_dvd (by omega) (Int.neg_dvd.mpr divides)", "omega"]
  let tactic := provedBy s!"have {name} : -{found.number} ≤ {text} ∧ {text} ≤ ({found.number} : Int)" proof
  let isNatural := found.divisor.terms.all fun (monomial, c) => 0 < c && monomial.all (problem.atoms[·]!.domain == .nat)
  let sides := #[(-found.divisor, s!"{found.number} - ({text})")] ++ if isNatural then #[] else #[(found.divisor, s!"{text} + {found.number}")]
  { narrowed with
    steps := steps.push { name, tactic, needs := #[] }
    problem := problem.assume <| sides.map fun (p, written) =>
      { polynomial := p + .constant found.number, sign := .nonnegative, written? := written, steps := #[steps.size] } }

/-- Step 0 assumes that the target is false, which `denial` follows from. -/
def Narrowed.start (problem : Problem) (denial : Array Fact) (taken : Array Name) : Narrowed :=
  let ranges := problem.atoms.map fun atom => { low := if atom.domain == .nat then some { value := 0, step := 1 } else none }
  let empty : Narrowed := { problem := problem.assume (denial.map ({ · with steps := #[0] })), steps := #[], ranges, taken }
  let name := empty.fresh "contrary"
  let steps := #[{ name, tactic := s!"refine Classical.byContradiction fun {name} => ?_", needs := #[] }, default]
  problem.divisors.foldl Narrowed.limit { empty with steps }

/-- Few enough points to try them all, which makes a shorter proof than narrowing further. -/
private def Narrowed.isSmall (narrowed : Narrowed) : Bool :=
  let sizes := (narrowed.problem.atoms.zip narrowed.ranges).filter (·.1.shape matches .variable) |>.map fun (_, range) =>
    (do return (← range.high).value + 1 - (← range.low).value : Option Int)
  sizes.all (·.isSome) && sizes.foldl (· * ·.get!) 1 ≤ (300 : Int)

/--
One pass over the atoms, cut short once the thread's heartbeats reach `deadline`. Lower bounds come first, since a product
bounds a factor only if the other is not 0.
-/
def Narrowed.narrow (narrowed : Narrowed) (effort : Effort) (deadline : Nat) : BaseIO Narrowed := do
  let atoms := (Array.range narrowed.ranges.size).filter (narrowed.problem.atoms[·]!.shape matches .variable | .difference ..)
  let tightenings := #[-1, 1].flatMap fun direction => atoms.map fun atom => (Narrowed.tighten · atom direction effort)
  let orderings := if atoms.size > 3 || effort == .linear then #[] else atoms.flatMap fun a => atoms.map fun b => (Narrowed.order · a b)
  (tightenings ++ orderings).foldlM (init := narrowed) fun narrowed improve =>
    return if (← IO.getNumHeartbeats) < deadline && !narrowed.isSmall then improve narrowed else narrowed

end Swarm.Arithmetic
