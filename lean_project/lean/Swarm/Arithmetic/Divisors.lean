import Swarm.Arithmetic.Problem

/-! Polynomial division: what must divide a number, and the witness that one polynomial divides another. -/

namespace Swarm.Arithmetic
open Lean Meta

/-- `divisor ∣ number`, over `Int`. -/
structure Divisor where
  divisor : Polynomial
  number : Nat
  proof : Array String

/-- From `divisor * cofactor - multiple = zero`, when dividing `multiple` leaves a number. -/
private def reduced? (problem : Problem) (divisor multiple : Polynomial) (cofactor zero : String) : Option Divisor := do
  let (quotient, remainder) := multiple.divide divisor
  guard (divisor.degree > 0 && remainder.degree == 0 && remainder != 0)
  let size := quotient.denominator.lcm remainder.denominator
  let scale : Rat := if remainder.coefficient [] < 0 then -size else size
  let scaled (text : String) := if scale == 1 then text else s!"{numeral scale} * {text}"
  let witness := if quotient == 0 then scaled cofactor else s!"{scaled cofactor} + ({problem.text (quotient.scale (-scale))})"
  let number := (remainder.coefficient [] * scale).num.natAbs
  let identity := s!"have : ({problem.text divisor}) * ({witness}) - {number} = {scaled zero} := by grind"
  return { divisor, number, proof := #[s!"refine ⟨{witness}, ?_⟩", identity, "omega"] }

/-- As `x + 1 ∣ 81` follows from `x * y + x + y = 80`, and `n + 3 ∣ 13` from `n + 3 ∣ 2 * n + 19`. -/
def Problem.divisors (problem : Problem) : Array Divisor :=
  if problem.ring != .int then #[] else
  let equations := problem.facts.filter fun fact => fact.sign == .zero && fact.steps.isEmpty && fact.tactics.isEmpty
  let solved := equations.flatMap fun fact => fact.polynomial.atoms.toArray.filterMap fun atom => do
    let p := fact.polynomial
    guard (p.terms.all (·.1.count atom ≤ 1))
    reduced? problem (p.cofactor atom 1) (-p.cofactor atom 0) (problem.text (.atom atom)) (problem.written fact)
  solved ++ problem.divisibilities.filterMap fun { proof, domain, divisor, multiple } => do
    guard (multiple.degree > 0)
    let found ← reduced? problem divisor multiple "k'" ""
    let cast := if domain == .nat then "Int.natCast_dvd_natCast.mpr " else ""
    return { found with proof := #[s!"obtain ⟨k', _⟩ := {cast}{proof}", found.proof[0]!, "grind"] }

def Divisor.stated (found : Divisor) (problem : Problem) (name : String) : String :=
  provedBy s!"have {name} : ({problem.text found.divisor} : Int) ∣ {found.number}" found.proof

/-- The quotient for a target `a ∣ b`, perhaps after taking a multiple of one equation from `b`. -/
def quotients (survey : Survey) : MetaM (Array Choice) := do
  let some { relation := .dvd, domain, left, right } := comparison? survey.target | return #[]
  let read : ReadM _ := return (← polynomial domain left, ← polynomial domain right)
  let ((divisor, multiple), problem) ← read.run (← Problem.of survey).1
  if divisor.degree == 0 then return #[]
  let (quotient, remainder) := multiple.divide divisor
  let adjusted := (problem.facts.filter (·.sign == .zero)).filterMap fun { polynomial, .. } => do
    let (theirs, rest) := polynomial.divide divisor
    let (factor, left) := remainder.divide rest
    if left == 0 then quotient - factor * theirs else none
  let found := (if remainder == 0 then #[quotient] else adjusted).filter (·.denominator == 1)
  return found.map fun witness =>
    { kind := "number_witness", slots := [("witness", if domain == .nat then witness.text (problem.atoms[·]!.text) else problem.text witness)] }

end Swarm.Arithmetic
