import Swarm.Arithmetic.Problem

/-!
Nonlinear arithmetic in the manner of Mathlib's `nlinarith`: multiply the facts together, add squares, and look for a
linear contradiction. Only the products that it needs go into the proof, with the sum that cancels them.
-/

namespace Swarm.Arithmetic

structure Refutation where
  /-- After these the contradiction is linear. -/
  hints : Array String
  finisher : String
  steps : Array Nat

def Refutation.tactics (refutation : Refutation) : Array String := refutation.hints.push refutation.finisher

/-- The nonlinear facts add up to something linear. That is an identity, and with it `omega` can finish. -/
private def Problem.refutation? (problem : Problem) (facts : Array Fact) : Option Refutation := do
  let used := (← contradiction? (facts.map fun fact => (fact.polynomial, fact.sign))).map fun (index, weight) => (facts[index]!, weight)
  let hints := (used.flatMap (·.1.tactics)).toList.eraseDups.toArray
  let steps := used.flatMap (·.1.steps)
  let nonlinear := used.filter (·.1.polynomial.degree > 1)
  if problem.ring == .rat then return { hints, steps, finisher := "grind" }
  if nonlinear.isEmpty then return { hints, steps, finisher := "omega" }
  let weights := (Polynomial.of (nonlinear.toList.zipIdx.map fun ((_, weight), index) => ([index], weight))).primitive
  let total := nonlinear.zipIdx.foldl (init := (0 : Polynomial)) fun total ((fact, _), index) =>
    total + fact.polynomial.scale (weights.coefficient [index])
  let identity := s!"have : {weights.text (problem.written nonlinear[·]!.1)} = ({problem.text total} : Int) := by grind"
  return { hints := hints.push identity, steps, finisher := "omega" }

private def atLeastZero (polynomial : Polynomial) : Fact := { polynomial, sign := .nonnegative }

/-- The facts that hold of any atom of its kind. `omega` knows them all. -/
private def Problem.basicFacts (problem : Problem) : Array Fact :=
  problem.atoms.zipIdx.flatMap fun (atom, index) =>
    let x := Polynomial.atom index
    let isBounded := problem.facts.any fun { polynomial, sign, .. } =>
      sign == .nonnegative && (polynomial - x).degree == 0 && polynomial.coefficient [] ≤ 0
    (if atom.domain == .nat && !isBounded then #[atLeastZero x] else #[]) ++ match atom.shape with
      | .difference a b => #[atLeastZero (x - (a - b)), atLeastZero (a - x)]
      | .quotient a m => #[atLeastZero (a - x.scale m), atLeastZero (x.scale m + .constant m - 1 - a)]
      | .remainder m => (if atom.domain == .int then #[atLeastZero x] else #[]).push (atLeastZero (.constant m - 1 - x))
      | _ => #[]

/-- The least value of a sum of bounded atoms, and the steps that bound them. -/
private def least (facts : Array Fact) (p : Polynomial) : Nat × Array Nat := Id.run do
  let mut (total, steps) := ((0 : Rat), #[])
  for (monomial, coefficient) in p.terms do
    if coefficient < 0 then return (0, #[])
    let bounds := facts.filter fun fact => fact.sign != .zero && (fact.polynomial - .of [(monomial, 1)]).degree == 0
    if monomial.isEmpty then total := total + coefficient
    else if let some best := bounds.getMax? (·.polynomial.coefficient [] > ·.polynomial.coefficient []) then
      (total, steps) := (total - coefficient * best.polynomial.coefficient [], steps ++ best.steps)
  return (total.floor.toNat, steps)

private def maxExponent := 200

/-- With the facts about atoms, some of which hold only because of the others. -/
def Problem.allFacts (problem : Problem) : Array Fact := Id.run do
  let known := problem.facts ++ problem.basicFacts
  let linear := known.filter (·.polynomial.degree ≤ 1)
  let exceeds (a b : Polynomial) := (problem.refutation? (linear.push (atLeastZero (b - a)))).map (·.steps)
  let mut facts := known
  for (atom, index) in problem.atoms.zipIdx do
    let x := Polynomial.atom index
    match atom.shape with
    | .difference a b =>
      if let some steps := exceeds (a + 1) b <|> exceeds x 0 then facts := facts.push { polynomial := x - (a - b), sign := .zero, steps }
    | .power base exponent =>
      let (low, steps) := least linear exponent
      let low := min low maxExponent
      let tactics := #[s!"have : {base} ^ {low} ≤ {atom.text} := Nat.pow_le_pow_right (by omega) (by omega)"]
      facts := facts.push { atLeastZero (x - .constant (base ^ low : Nat)) with tactics, steps }
    | _ => pure ()
  for { proof, domain, divisor, multiple } in problem.divisibilities do
    if let some steps := exceeds multiple 0 then
      facts := facts.push { atLeastZero (multiple - divisor) with steps, tactics := #[s!"have := {domain}.le_of_dvd (by omega) {proof}"] }
  return facts

/-- The squares that complete a quadratic, one atom after another. -/
private def completions (p : Polynomial) : List Polynomial := Id.run do
  let mut (rest, bases) := (p, [])
  for atom in p.atoms do
    let leading := rest.coefficient [atom, atom]
    if leading == 0 then continue
    let base := Polynomial.atom atom + (rest.cofactor atom 1).scale (2 * leading)⁻¹
    (rest, bases) := (rest - (base * base).scale leading, base.primitive :: bases)
  return bases

/-- A fact that can be multiplied, with the term that proves it. -/
private structure Factor extends Fact where
  text : String
  proof : String
  deriving Inhabited

private def Problem.squares (problem : Problem) (facts : Array Fact) : Array Factor :=
  let nonlinear := facts.toList.filter (·.polynomial.degree > 1) |>.map (·.polynomial)
  let atoms := (nonlinear.flatMap (·.atoms)).eraseDups
  let pairs := atoms.flatMap fun a => (atoms.filter (a < ·)).flatMap fun b => [Polynomial.atom a - .atom b, Polynomial.atom a + .atom b]
  let bases := problem.squared.toList ++ (nonlinear.filter (·.degree == 2)).flatMap completions
    ++ (atoms.filter (problem.atoms[·]!.domain != .nat)).map .atom ++ (if atoms.length ≤ 4 then pairs else [])
  (bases.filter (·.degree > 0)).eraseDups.toArray.map fun base =>
    { atLeastZero (base * base) with
      text := s!"({problem.text base}) ^ 2"
      proof := if problem.ring == .rat then "Lean.Grind.OrderedRing.sq_nonneg" else "(Int.sq_nonneg _)" }

private def Problem.factor (problem : Problem) (fact : Fact) : Factor :=
  { fact with text := problem.written fact, proof := if problem.ring == .rat then "(by grind)" else "(by omega)" }

private def Problem.multiply (problem : Problem) (a b : Factor) : Factor :=
  let isStrict := a.sign == .positive && b.sign == .positive
  let weaken (factor : Factor) :=
    if isStrict || factor.sign != .positive || factor.proof == "(by grind)" then factor.proof else s!"(Rat.le_of_lt {factor.proof})"
  { polynomial := a.polynomial * b.polynomial, sign := if isStrict then .positive else .nonnegative
    tactics := a.tactics ++ b.tactics, steps := a.steps ++ b.steps, text := s!"{a.text} * {b.text}"
    proof := s!"({problem.ring}.{if isStrict then "mul_pos" else "mul_nonneg"} {weaken a} {weaken b})" }

private def Factor.stated (factor : Factor) (ring : Domain) : Fact :=
  let relation := if factor.sign == .positive then "<" else "≤"
  { factor with
    written? := factor.text, tactics := factor.tactics.push s!"have : (0 : {ring}) {relation} {factor.text} := {bare factor.proof}" }

/-- An equation times each atom, as far as the degree allows. -/
private def Problem.multiples (problem : Problem) (equation : Fact) (degree : Nat) : Array Fact :=
  if equation.polynomial.degree ≥ degree then #[] else
  (Array.range problem.atoms.size).map fun index =>
    let { text, proof, .. } := problem.factor equation
    let product := s!"{problem.text (.atom index)} * {text}"
    { equation with
      polynomial := .atom index * equation.polynomial, written? := product
      tactics := equation.tactics.push s!"have : {product} = 0 := {problem.ring}.mul_eq_zero.mpr (.inr {proof})" }

private def maxProducts := 220

def Problem.refuteLinearly? (problem : Problem) : Option Refutation :=
  problem.refutation? problem.allFacts

/-- `extra` allows products of a higher degree than the facts have. -/
def Problem.refute? (problem : Problem) (extra := 0) : Option Refutation := do
  let facts := problem.allFacts
  let degree := facts.foldl (max · ·.polynomial.degree) 0 + extra
  if let some found := problem.refutation? facts then return found
  guard (degree > 1)
  let squares := problem.squares facts
  let factors := (facts.filter fun fact => fact.sign != .zero && fact.polynomial.degree > 0).map problem.factor ++ squares
  let mut all := facts ++ (facts.filter (·.sign == .zero)).flatMap (problem.multiples · degree) ++ squares.map (·.stated problem.ring)
  let mut layer := factors.zipIdx
  for _ in [1:min degree 4] do
    layer := layer.flatMap (fun (product, last) => factors.zipIdx.extract last |>.filterMap fun (factor, index) =>
      if product.polynomial.degree + factor.polynomial.degree ≤ degree then some (problem.multiply product factor, index) else none)
      |>.take (maxProducts - all.size)
    all := all ++ layer.map (·.1.stated problem.ring)
    if let some found := problem.refutation? all then return found
  none

end Swarm.Arithmetic
