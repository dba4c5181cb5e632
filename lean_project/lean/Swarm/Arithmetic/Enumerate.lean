import Swarm.Arithmetic.Bounds

/-! Proofs that try every value of the bounded variables. -/

namespace Swarm.Arithmetic
open Lean Meta

structure Bounded where
  atom : Atom
  index : Nat
  values : Array Int
  steps : Array Nat

def Narrowed.bounded (narrowed : Narrowed) : Array Bounded :=
  (narrowed.problem.atoms.zip narrowed.ranges).zipIdx.filterMap fun ((atom, range), index) => do
    guard (atom.shape matches .variable)
    return { atom, index, values := ← range.values, steps := range.steps }

private def isOver (variables : Array Bounded) (proposition : Expr) : Bool :=
  (collectFVars {} proposition).fvarIds.all fun id => variables.any (·.atom.term == .fvar id)

private def isDecidable (proposition : Expr) : MetaM Bool :=
  return (← synthInstance? (mkApp (mkConst ``Decidable) proposition)).isSome

/--
Turns the goal into a closed statement about all values of `variables`, and has the kernel evaluate it.
`kept` become its premises. The other hypotheses, and those in `added`, are dropped.
-/
private def decideAll (survey : Survey) (narrowed : Narrowed) (variables : Array Bounded) (kept added : Array String) : Array String :=
  let shifts := variables.filterMap fun { atom, values, .. } =>
    if atom.domain == .nat && values[0]! < values.size then none
    else if atom.domain == .nat then some s!"obtain ⟨{atom.text}, rfl⟩ := Nat.exists_eq_add_of_le (show {values[0]!} ≤ {atom.text} by omega)"
    else some s!"obtain ⟨{atom.text}, rfl⟩ := Int.le.dest (show {values[0]!} ≤ {atom.text} by omega)"
  let limits := variables.map fun { atom, values, .. } =>
    let count : Int := if atom.domain == .nat && values[0]! < values.size then values.back! + 1 else values.size
    s!"have {narrowed.fresh s!"{atom.text}_lt"} : {atom.text} < {count} := by omega"
  let dropped := (survey.hypotheses.map (toString ·.userName) ++ added).filter (!kept.contains ·)
  let unlessEmpty (tactic : String) (names : Array String) := if names.isEmpty then #[] else #[s!"{tactic} {joined " " names}"]
  shifts ++ limits ++ unlessEmpty "clear" dropped ++ unlessEmpty "revert" kept
    ++ variables.reverse.map (s!"revert {·.atom.text}") ++ #["set_option synthInstance.maxSize 4000 in decide +kernel"]

private def points (variables : Array Bounded) : Array (Array Int) :=
  variables.foldl (init := #[#[]]) fun points { values, .. } => points.flatMap fun point => values.map point.push

/-- The kernel takes about a second for 3,000. -/
def maxPoints := 6000

def Narrowed.enumeration (narrowed : Narrowed) (survey : Survey) : MetaM (Option Choice) := do
  let variables := narrowed.bounded
  let size := variables.foldl (· * ·.values.size) 1
  if variables.isEmpty || size > maxPoints || size == 0 then return none
  let usable (proposition : Expr) := pure (isOver variables proposition) <&&> isDecidable proposition
  let hypotheses ← survey.hypotheses.filterM (usable ·.type)
  unless ← usable survey.target do return none
  let fails (point : Array Int) :=
    let holds := holds? (assigning (variables.map (·.atom.term)) point)
    hypotheses.all (holds ·.type == some true) && holds survey.target == some false
  if (points variables).any fails then return none
  let steps := narrowed.needed (variables.flatMap (·.steps))
  let contrary := (steps.map (·.name)).filter (· == narrowed.steps[0]!.name)
  let proof := decideAll survey narrowed variables (hypotheses.map (toString ·.userName) ++ contrary) (steps.map (·.name))
  return some { kind := "enumeration", slots := [("proof", lines (steps.map (·.tactic) ++ proof))], penalty := size.toFloat / 1000 }

private def maxCases := 100

/-- One case for each value of a variable that the hypotheses about it alone leave. -/
def Narrowed.cases (narrowed : Narrowed) (survey : Survey) (bounded : Bounded) : Option Choice := do
  let { atom, index, values, steps } := bounded
  let known (value : Int) := assigning #[atom.term] #[value]
  let filters := survey.hypotheses.filter fun hypothesis => (holds? (known 1) hypothesis.type).isSome
  let divisor? := narrowed.problem.divisors.find? (·.divisor.atoms == [index])
  let valueOf (p : Polynomial) (value : Int) := (p.terms.map fun (monomial, c) => c.num * value ^ monomial.length).sum
  let possible := values.filter fun value =>
    filters.all (holds? (known value) ·.type != some false) && divisor?.all fun { divisor, number, .. } => (number : Int) % valueOf divisor value == 0
  guard (0 < possible.size && possible.size ≤ maxCases && values.size ≤ maxPoints)
  let steps := narrowed.needed steps
  let divides := narrowed.fresh "divides"
  let division := divisor?.toArray.map (·.stated narrowed.problem divides)
  let kept := filters.map (toString ·.userName) ++ division.map fun _ => divides
  let proof := if possible.size == values.size then #["omega"] else division ++ decideAll survey narrowed #[bounded] kept (steps.map (·.name))
  let claim := s!"obtain {joined " | " (possible.map fun _ => "rfl")} : {joined " ∨ " (possible.map (s!"{atom.text} = {·}"))}"
  return {
    kind := if possible.size ≤ 4 then "few_values" else "many_values", penalty := possible.size.toFloat / 40
    slots := [("cases", lines ((steps.map (·.tactic)).push (provedBy claim proof)))] }

end Swarm.Arithmetic
