import Swarm.Arithmetic.Problem

/-! Goals about remainders: cases on a variable's residue, the cycle of a power, and the divisors of a `gcd`. -/

namespace Swarm.Arithmetic
open Lean Meta

/-- Each term whose remainder by a number matters, with the number. -/
def dividends (survey : Survey) : Array (Expr × Nat) :=
  (survey.inTarget ++ survey.inHypotheses).filterMap fun term => do
    let (dividend, modulus) ← match view term, comparison? term with
      | .binary .mod _ a m, _ | .binary .div .nat a m, _ | .binary .div .int a m, _ => some (a, m)
      | _, some { relation := .dvd, left, right, .. } => some (right, left)
      | _, _ => none
    let modulus := (← integer? modulus).natAbs
    guard (modulus > 1 && !dividend.hasLooseBVars)
    return (dividend, modulus)

/-- Whether the variable is in a product with another, or in the base of a power. -/
private def isMultiplied (x : FVarId) (term : Expr) : Bool :=
  (applications term).any fun part => match view part with
    | .binary .mul _ a b => a.hasFVar && b.hasFVar && part.containsFVar x
    | .binary .pow _ a b => a.containsFVar x && !b.hasFVar
    | _ => false

private def maxCases := 64

private def residueCases (survey : Survey) (modulus : Nat) (penalty : Float) (terms : Array Expr) : MetaM (Option Choice) := do
  let mut taken := (← visibleLocals).map (·.userName)
  let mut (splits, count) := (#[], 1)
  for decl in survey.variables do
    let some domain := Domain.of? decl.type | continue
    unless domain != .rat && modulus ≤ 1000 && terms.any (isMultiplied decl.fvarId) do continue
    -- Only a hypothesis that is linear and says nothing of size lets `omega` rule a residue out.
    let filters := survey.hypotheses.filter fun hypothesis => !isMultiplied decl.fvarId hypothesis.type
    let residues := (Array.range modulus).filter fun residue => (List.range 12).any fun turn =>
      filters.all fun hypothesis =>
        (hypothesis.type.find? fun part => (comparison? part).any (·.relation matches .le | .lt)).isSome
          || holds? (assigning #[decl.toExpr] #[(residue + modulus * turn : Nat)]) hypothesis.type != some false
    let quotient ← freshName "q" taken
    taken := taken.push quotient
    count := count * residues.size
    let forms := residues.map fun residue => s!"{decl.userName} = {modulus} * {quotient}{if residue == 0 then "" else s!" + {residue}"}"
    splits := splits.push <| (if splits.isEmpty then "" else "all_goals ") ++
      s!"obtain ⟨{quotient}, {joined " | " (forms.map fun _ => "rfl")}⟩ : ∃ {quotient}, {joined " ∨ " forms} := ⟨{decl.userName} / {modulus}, by omega⟩"
  if splits.isEmpty || count == 0 || count > maxCases then return none
  return some { kind := "residues", slots := [("cases", lines splits)], penalty := penalty + count.toFloat / 30 }

/-- The moduli that most often show an equation to have no solution. -/
private def usualModuli := #[2, 3, 4, 5, 7, 8, 9]

/-- Whether no residues of the variables satisfy the equation. -/
private def isImpossible (variables : Array Expr) (equation : Comparison) (modulus : Nat) : Bool :=
  modulus ^ variables.size ≤ maxCases && (List.range (modulus ^ variables.size)).all fun code =>
    let known := assigning variables (variables.mapIdx fun index _ => (code / modulus ^ index % modulus : Nat))
    (do return ((← value? known equation.left) - (← value? known equation.right)).num % modulus != 0) == some true

def residues (survey : Survey) : MetaM (Array Choice) := do
  let dividends := dividends survey
  let moduli := (dividends.map (·.2)).toList.eraseDups
  let all := survey.hypotheses.map (·.type) |>.push survey.target
  let written ← (moduli.foldl Nat.lcm 1 :: moduli).eraseDups.toArray.filterMapM fun modulus => do
    if modulus == 1 then return none
    return (← residueCases survey modulus 0 (dividends.map (·.1))) <|> (← residueCases survey modulus 1 all)
  let equations := (survey.hypotheses.map (·.type) ++ (denied? survey.target).toArray).filterMap fun proposition =>
    (comparison? proposition).filter (fun found => found.relation == .eq && found.domain != .rat) |>.map (proposition, ·)
  let guessed ← equations.filterMapM fun (proposition, equation) => do
    let variables := (collectFVars {} proposition).fvarIds.map Expr.fvar
    let some modulus := usualModuli.find? (isImpossible variables equation) | return none
    residueCases survey modulus 0 #[proposition]
  return written ++ guessed

private def maxCycle := 60

/-- The remainders of `base ^ 0, base ^ 1, …` until one comes again, and where it first came. -/
private def cycle? (base : Int) (modulus : Nat) : Option (Array Int × Nat) := do
  let mut seen := #[]
  let mut current : Int := 1
  for _ in [:maxCycle] do
    if let some start := seen.idxOf? current then return (seen, start)
    (seen, current) := (seen.push current, current * base % modulus)
  none

private def cycleFact (domain : Domain) (base : Int) (exponent : String) (modulus : Nat) : Option String := do
  let (remainders, start) ← cycle? base modulus
  let period := remainders.size - start
  let power := if domain == .nat then s!"{base} ^ n" else s!"({base} : Int) ^ n"
  let cases := remainders.mapIdx fun index remainder =>
    let conditions := if index < start then #[s!"n = {index}"] else
      (if start > 0 then #[s!"{start} ≤ n"] else #[]) ++ (if period > 1 then #[s!"n % {period} = {index % period}"] else #[])
    joined " ∧ " (conditions.push s!"{power} % {modulus} = {remainder}")
  let rules := #[s!"{domain}.pow_succ", if domain == .nat then "Nat.mul_mod" else "Int.mul_emod"] ++ if period > 1 then #["Nat.add_mod"] else #[]
  let split := if cases.size > 1 then s!"rcases ih with {joined " | " (cases.map fun _ => "ih")} <;> " else ""
  let proof := #["induction n with", "| zero => decide", "| succ n ih =>", s!"  rw [{joined ", " rules}]",
    s!"  {split}simp [ih]{if start > 1 then " <;> omega" else ""}"]
  return lines #[provedBy s!"have cycle (n : Nat) : {joined " ∨ " cases}" proof, s!"replace cycle := cycle {exponent}"]

/-- States how each power of a number repeats, and then names the power, so that nothing tries to compute it. -/
def cycles (survey : Survey) : MetaM (Array Choice) := do
  let dividends := dividends survey
  let powers (term : Expr) := (applications term).filter fun part => match view part with
    | .binary .pow _ base exponent => (integer? base).isSome && (constant? part).isNone && !exponent.hasLooseBVars
    | _ => false
  let mut taken := (← visibleLocals).map (·.userName)
  let mut (facts, namings) := (#[], #[])
  for power in (dividends.flatMap (powers ·.1)).toList.eraseDups do
    let .binary _ domain base exponent := view power | continue
    let modulus := (dividends.filter (powers ·.1 |>.contains power)).foldl (Nat.lcm · ·.2) 1
    let some fact := cycleFact domain (integer? base).get! (← argument exponent) modulus | return #[]
    let (cycle, name) := (← freshName "cycle" taken, ← freshName "p" taken)
    taken := taken ++ [cycle, name]
    facts := facts.push (fact.replace "cycle" cycle.toString)
    namings := namings.push s!"generalize ({← argument base} : {domain}) ^ {← argument exponent} = {name} at *"
  return if facts.isEmpty then #[] else #[{ kind := "cycles", slots := [("cycles", lines facts), ("naming", lines namings)] }]

/-- The `gcd` of two linear terms in one variable divides the number left when the variable is eliminated. -/
def commonDivisors (survey : Survey) : MetaM (Array Choice) :=
  (survey.inTarget ++ survey.inHypotheses).toList.eraseDups.toArray.filterMapM fun term => do
    let .binary .gcd _ a b := view term | return none
    if term.hasLooseBVars then return none
    let ((p, q), _) ← (do return (← polynomial .nat a, ← polynomial .nat b) : ReadM _).run { ring := .int }
    let (m, n) := (q.coefficient [0], p.coefficient [0])
    let (m, n) := (m.num / m.num.gcd n.num, n.num / m.num.gcd n.num)
    let rest := p.scale m - q.scale n
    if rest.degree > 0 || rest == 0 || m ≤ 0 || n ≤ 0 then return none
    let (a, b) := (← argument a, ← argument b)
    let sides := #[("left", m, a), ("right", n, b)]
    let sides := if rest.coefficient [] > 0 then sides else sides.reverse
    let multiples := sides.map fun (side, k, _) => s!"(Nat.dvd_mul_left_of_dvd (Nat.gcd_dvd_{side} {a} {b}) {k})"
    let difference := joined " - " (sides.map fun (_, k, text) => s!"{k} * {text}")
    let name ← freshName "h" ((← visibleLocals).map (·.userName))
    let number := (rest.coefficient []).num.natAbs
    if survey.hypotheses.any fun h => (comparison? h.type).any fun c => c.relation == .dvd && c.left == term then return none
    let proof := #[s!"have := Nat.dvd_sub {joined " " multiples}", s!"rwa [show {difference} = {number} by omega] at this"]
    return some { kind := "common_divisor", slots := [("fact", provedBy s!"have {name} : Nat.gcd {a} {b} ∣ {number}" proof)] }

end Swarm.Arithmetic
