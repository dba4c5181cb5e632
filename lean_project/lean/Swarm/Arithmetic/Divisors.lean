import Swarm.Arithmetic.Problem

/-! Polynomial division: what must divide a number, and the witness that one polynomial divides another. -/

namespace Swarm.Arithmetic
open Lean Meta

/-- `divisor ∣ number`, over `Int`. -/
structure Divisor where
  divisor : Polynomial
  number : Nat
  proof : String

/-- From `divisor * cofactor = multiple`, when dividing `multiple` leaves a number. -/
private def reduced? (problem : Problem) (divisor multiple : Polynomial) (cofactor before : String) : Option Divisor := do
  let (quotient, remainder) := multiple.divide divisor
  guard (divisor.degree > 0 && remainder.degree == 0 && remainder != 0)
  let size := quotient.denominator.lcm remainder.denominator
  let scale : Rat := if remainder.coefficient [] < 0 then -size else size
  let witness := (if scale == 1 then "" else s!"{numeral scale} * ") ++ cofactor
    ++ if quotient == 0 then "" else s!" - ({problem.text (quotient.scale scale)})"
  return { divisor, number := (remainder.coefficient [] * scale).num.natAbs, proof := s!"by {before}exact ⟨{witness}, by grind⟩" }

/-- As `x + 1 ∣ 81` follows from `x * y + x + y = 80`, and `n + 3 ∣ 13` from `n + 3 ∣ 2 * n + 19`. -/
def Problem.divisors (problem : Problem) : Array Divisor :=
  if problem.ring != .int then #[] else
  let equations := problem.facts.filter fun fact => fact.sign == .zero && fact.steps.isEmpty && fact.tactics.isEmpty
  let solved := equations.flatMap fun { polynomial, .. } => polynomial.atoms.toArray.filterMap fun atom => do
    guard (polynomial.terms.all (·.1.count atom ≤ 1))
    reduced? problem (polynomial.cofactor atom 1) (-polynomial.cofactor atom 0) (problem.text (.atom atom)) ""
  solved ++ problem.divisibilities.filterMap fun { proof, divisor, multiple, .. } => do
    guard (multiple.degree > 0)
    reduced? problem divisor multiple "(k' : Int)" s!"obtain ⟨k', _⟩ := {proof}; "

def Divisor.claim (divisor : Divisor) (problem : Problem) : String :=
  s!"({problem.text divisor.divisor} : Int) ∣ {divisor.number}"

/-- A divisor is no larger in size than its multiple. -/
def Problem.withDivisors (problem : Problem) : Problem :=
  problem.assume <| problem.divisors.flatMap fun found =>
    let stated := s!"have divides : {found.claim problem} := {found.proof}"
    let bound (divisor : Polynomial) (proof : String) : Fact :=
      { polynomial := .constant found.number - divisor, sign := .nonnegative
        tactics := #[s!"have : {problem.text divisor} ≤ ({found.number} : Int) := by\n  {stated}\n  have := Int.le_of_dvd (by omega) {proof}\n  grind"] }
    let isNatural := found.divisor.terms.all fun (monomial, c) => 0 < c && monomial.all (problem.atoms[·]!.domain == .nat)
    #[bound found.divisor "divides"] ++ if isNatural then #[] else #[bound (-found.divisor) "(Int.neg_dvd.mpr divides)"]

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
