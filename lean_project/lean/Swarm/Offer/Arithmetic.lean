import Swarm.Arithmetic.Enumerate
import Swarm.Arithmetic.Recurrences
import Swarm.Arithmetic.Residues

/-! What a goal about numbers offers beyond `omega` and `grind`. -/

namespace Swarm.Offer
open Lean Meta Arithmetic

private def isNonlinear (term : Expr) : Bool :=
  match view term, comparison? term with
  | .binary .mul _ a b, _ => a.hasFVar && b.hasFVar
  | .binary .div _ _ b, _ | .binary .mod _ _ b, _ => b.hasFVar
  | .binary .pow .., _ | .binary .gcd .., _ | .binary .lcm .., _ => term.hasFVar
  | _, some { relation := .dvd, left, .. } => left.hasFVar
  | _, _ => false

/-- A function that `omega` knows nothing of, though the kernel may be able to run it. -/
private def isCall (term : Expr) : Bool :=
  term.hasFVar && term.getAppFn.isConst && (view term matches .other) && (comparison? term).isNone
    && ![``And, ``Or, ``Not, ``Iff, ``Ne].any term.isAppOf

private def maxAtoms := 9
private def maxFacts := 16
private def narrowingHeartbeats := 5000

private def refutation (narrowed : Narrowed) (extra : Nat) : Option Choice := do
  let found ← narrowed.problem.refute? extra
  let earlier := (narrowed.needed found.steps).map (·.tactic)
  guard (!found.hints.isEmpty || earlier.size > 1)
  return { kind := "products", slots := [("proof", lines (earlier ++ found.tactics))] }

/-- An equation, as two inequalities that products can prove. -/
private def squeeze (survey : Survey) (problem : Problem) : MetaM (Option Choice) := do
  let some { relation := .eq, domain, left, right } := comparison? survey.target | return none
  let read : ReadM _ := return (← difference domain left right .positive, ← difference domain right left .positive)
  let ((above, below), problem) ← read.run problem
  let side (fact : Fact) := do
    return "· " ++ (lines (#["false_or_by_contra"] ++ (← (problem.assume #[fact]).refute?).tactics)).replace "\n" "\n  "
  return do return { kind := "products", slots := [("proof", lines #[s!"apply {domain}.le_antisymm", ← side above, ← side below])], penalty := 0.5 }

private def nonlinear (survey : Survey) (bounds : Bool) : MetaM (Array Choice) := do
  let (problem, denial) ← Problem.of survey
  if problem.atoms.size > maxAtoms || problem.facts.size > maxFacts then return #[]
  let mut narrowed := Narrowed.start problem denial ((← visibleLocals).map (·.userName))
  if let some choice := refutation narrowed 0 then return #[choice]
  let mut choices := (← squeeze survey problem).toArray
  if choices.isEmpty && problem.atoms.size ≤ 4 then choices := (refutation narrowed 1).toArray
  unless bounds && problem.ring == .int do return choices
  -- The proof of a program has many goals, and few that bounds would settle.
  let isAboutProgram := !survey.vocabulary.definitions.isEmpty ||
    (survey.variables.all (!·.type.isForall) && survey.hypotheses.any fun each => each.type.isForall && !each.type.isArrow)
  let deadline := (← IO.getNumHeartbeats) + (if choices.isEmpty && !isAboutProgram then narrowingHeartbeats else narrowingHeartbeats / 10) * 1000
  let mut finite := #[]
  for effort in [Effort.linear, .modest, .full] do
    narrowed ← narrowed.narrow effort deadline
    if let some choice := guard (effort != .linear) *> refutation narrowed 0 then return choices.push choice
    let cases := (narrowed.bounded.filterMap (narrowed.cases survey)).qsort (·.penalty < ·.penalty)
    finite := (← narrowed.enumeration survey).toArray ++ cases.take 2
    if finite.any (·.penalty < 1) then break
  return choices ++ finite

/-- The target in the domain that a hypothesis casts its variables to. -/
private def casts (survey : Survey) : MetaM (Array Choice) := do
  let some { relation, domain, left, right } := comparison? survey.target | return #[]
  let isWanted (term : Expr) := match view term with
    | .cast source .rat inner => source == domain && inner.isFVar && survey.target.containsFVar inner.fvarId!
    | _ => false
  let some symbol := [(Relation.eq, "="), (.le, "≤"), (.lt, "<")].lookup relation | return #[]
  unless survey.inHypotheses.any isWanted do return #[]
  return #[{ kind := "rational_target", slots := [("statement", s!"({← argument left} : Rat) {symbol} {← argument right}")] }]

/-- `a + c = b` says more than `a = b - c`, namely that the subtraction is not cut off, and an induction needs that. -/
private def additions (survey : Survey) : MetaM (Array Choice) := do
  let some { relation := .eq, left, right, .. } := comparison? survey.target | return #[]
  #[(left, right), (right, left)].filterMapM fun (a, other) => do
    let .binary .sub .nat b c := view other | return none
    return some { kind := "addition", slots := [("statement", s!"{bare (← argument a)} + {← argument c} = {bare (← argument b)}")] }

/-- For an induction that starts at the number which a hypothesis puts under an exponent's variable. -/
private def thresholds (survey : Survey) : Array Choice :=
  survey.hypotheses.filterMap fun hypothesis => do
    let { relation := .le, domain := .nat, left, right } ← comparison? hypothesis.type | none
    guard (right.isFVar && (← integer? left) > 0 && survey.target.containsFVar right.fvarId!)
    return { kind := "threshold", slots := [("hypothesis", toString hypothesis.userName)] }

/-- Hints for Mathlib's `nlinarith`, which also works over the reals. -/
private def squares (survey : Survey) : Array String :=
  let numbers := survey.variables.filter (fun decl => [`Real, ``Rat, ``Int].any decl.type.isConstOf) |>.take 4
  numbers.zipIdx.flatMap fun (a, index) => #[s!"sq_nonneg {a.userName}", s!"sq_nonneg ({a.userName} - 1)"] ++
    ((numbers.extract (index + 1)).filter (·.type == a.type)).flatMap fun b =>
      #[s!"sq_nonneg ({a.userName} - {b.userName})", s!"sq_nonneg ({a.userName} + {b.userName})"]

private def hugeBits := 2 ^ 26

/-- A power of numbers that `omega`, `grind` or the kernel would set about computing, with no way to stop them. -/
private partial def isHuge (term : Expr) : Bool :=
  match view term with
  | .binary .pow _ base exponent =>
    !term.hasFVar && !term.hasLooseBVars && (constant? term).isNone && match bits? term with
      | some bits => bits > hugeBits
      | none => (bits? base).any (· > 1) && (bits? exponent).isSome
  | _ => false
where
  /-- About how long the value is. -/
  bits? (term : Expr) : Option Nat :=
    match constant? term, view term with
    | some value, _ => some ((max value.num.natAbs value.den).log2 + 1)
    | _, .binary .pow _ base exponent => return ((← bits? base) - 1) * (← integer? exponent).natAbs + 1
    | _, .binary _ _ a b => return max (← bits? a) (← bits? b)
    | _, _ => none

/-- Names each huge power, and keeps only that it is positive. -/
def hugePowers (survey : Survey) : MetaM Offer := do
  let some power := (survey.inTarget ++ survey.inHypotheses).find? isHuge | return {}
  let .binary _ domain base exponent := view power | return {}
  let taken := (← visibleLocals).map (·.userName)
  let text := s!"({bare (← argument base)} : {domain}) ^ {← argument exponent}"
  let positive := s!"have {← freshName "hp" taken} : 0 < {text} := {domain}.pow_pos (by decide)"
  let bound := if domain != .rat && (integer? base).any (· > 0) then #[positive] else #[]
  let naming := lines (bound.push s!"generalize {text} = {← freshName "p" taken} at *")
  return { traits := #["huge_power"], choices := #[{ kind := "huge_power", slots := [("naming", naming)] }] }

def arithmetic (survey : Survey) : MetaM Offer := do
  let everywhere := survey.inTarget ++ survey.inHypotheses
  let isNumeric := everywhere.any fun term => (comparison? ((denied? term).getD term)).isSome || term.getAppArgs.any (·.isConstOf `Real)
  unless isNumeric && !survey.target.isForall do return {}
  let hasProducts := everywhere.any isNonlinear
  -- Only numbers and unknown functions: a goal about a program is seldom helped by enumerating, and has many states.
  let isPure := survey.variables.all (Domain.of? ·.type.getForallBody |>.isSome)
  let isComputable := isPure && survey.variables.any (Domain.of? ·.type |>.isSome) && survey.variables.size ≤ 6
  let rules ← if isPure then survey.hypotheses.filterMapM Rule.of? else pure #[]
  let sequences := recurrences survey rules <&> fun far => if far.isEmpty then instances survey rules else far
  let parts := #[
    witnesses survey, quotients survey, casts survey, additions survey, sequences,
    if hasProducts || isComputable && !survey.hypotheses.isEmpty && everywhere.any isCall then nonlinear survey isComputable else pure #[],
    residues survey, cycles survey, commonDivisors survey, pure (if hasProducts then thresholds survey else #[])]
  -- A part gives up when it meets a term that Lean cannot print.
  let choices ← parts.flatMapM fun part => part <|> pure #[]
  let isFractional := everywhere.any (·.getAppArgs.any fun type => type.isConstOf ``Rat || type.isConstOf `Real)
  -- Over the reals, which `view` does not read.
  let hasRealProducts := everywhere.any fun term => (term.isAppOf ``HMul.hMul || term.isAppOf ``HPow.hPow) && (term.getArg! 0).isConstOf `Real
  return {
    choices, lists := #[("squares", squares survey)]
    traits := traitsOf [("numbers", true), ("nonlinear", hasProducts || hasRealProducts), ("fractions", isFractional)] }

end Swarm.Offer
