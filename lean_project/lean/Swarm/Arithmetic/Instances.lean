import Swarm.Arithmetic.Problem

/-! Numbers to put into universal hypotheses, and witnesses for existential targets. -/

namespace Swarm.Arithmetic
open Lean Meta

/-- `∀ numbers, conditions → conclusion`, with the numbers as loose variables. -/
structure Rule where
  name : String
  domains : Array Domain
  /-- For each binder, whether it is a number or a condition. -/
  isNumber : Array Bool
  conditions : Array Expr
  conclusion : Expr

def Rule.of? (hypothesis : LocalDecl) : MetaM (Option Rule) :=
  forallTelescope hypothesis.type fun binders conclusion => do
    let types ← binders.mapM inferType
    let isNumber := types.map (Domain.of? · |>.isSome)
    let numbers := (binders.zip isNumber).filter (·.2) |>.map (·.1)
    let conditions := types.filter (Domain.of? · |>.isNone)
    unless !numbers.isEmpty && (← conditions.allM isProp) do return none
    return some {
      isNumber, name := s!"{if (← binders.allM (·.fvarId!.getBinderInfo <&> (·.isExplicit))) then "" else "@"}{hypothesis.userName}"
      domains := types.filterMap Domain.of?, conditions := conditions.map (·.abstract numbers), conclusion := conclusion.abstract numbers }

/-- The values of a rule's numbers. -/
def bound (values : Array Rat) : Expr → Option Rat
  | .bvar index => values.reverse[index]?
  | _ => none

def Rule.allows (rule : Rule) (values : Array Rat) : Bool :=
  (rule.domains.zip values).all (fun (domain, value) => domain == .rat || value.den == 1 && (domain == .int || 0 ≤ value))
    && rule.conditions.all (holds? (bound values) · == some true)

def Rule.applied (rule : Rule) (arguments : Array String) (proof : String) : String :=
  let (words, _) := rule.isNumber.foldl (init := (#[rule.name], arguments.toList)) fun (words, rest) isNumber =>
    if isNumber then (words.push (rest.headD "_"), rest.tail) else (words.push s!"(by {proof})", rest)
  joined " " words

def Rule.at (rule : Rule) (values : Array Rat) : String :=
  s!"have := {rule.applied (values.map numeral) (if rule.domains.contains .rat then "grind" else "decide")}"

/-- A function of the goal's context, applied to numbers. -/
structure Call where
  function : Expr
  arguments : Array Rat
  deriving BEq

def call? (known : Expr → Option Rat) (term : Expr) : Option Call := do
  guard (term.isApp && term.getAppFn.isFVar)
  return { function := term.getAppFn, arguments := ← term.getAppArgs.mapM (value? known) }

def callsIn (known : Expr → Option Rat) (term : Expr) : Array Call :=
  (applications term).filterMap (call? known)

/-- The numbers that turn `pattern` into the call, when each of its arguments is linear in one of them. -/
def Rule.solve? (rule : Rule) (pattern : Expr) (call : Call) : Option (Array Rat) := do
  guard (pattern.getAppFn == call.function)
  let values ← (Array.range rule.domains.size).reverse.mapM fun index => do
    let some (argument, wanted) := (pattern.getAppArgs.zip call.arguments).find? (·.1.hasLooseBVar index) | some 0
    -- Far from 0, where subtraction of naturals is linear too.
    let (a, b) := (← value? (fun _ => some 1000) argument, ← value? (fun _ => some 1001) argument)
    return 1000 + (wanted - a) / (b - a)
  guard (rule.allows values && call? (bound values) pattern == some call)
  return values

/-- The call that an equation gives the value of, if it has that form. -/
def defined? (proposition : Expr) : Option Expr :=
  (comparison? proposition).filter (·.relation == .eq) |>.map (·.left) |>.filter fun left => left.isApp && left.getAppFn.isFVar

private def maxInstances := 40

/-- Instances that speak of the wanted calls, then of the calls in those, and so on. -/
private def chain (rules : Array Rule) (wanted given : Array Call) (anyCall : Bool) : Array String := Id.run do
  let mut (queue, next, found) := (wanted.filter (anyCall || !given.contains ·), 0, #[])
  while found.size < maxInstances do
    let some call := queue[next]? | break
    next := next + 1
    for rule in rules do
      for pattern in if anyCall then applications rule.conclusion else (defined? rule.conclusion).toArray do
        let some values := rule.solve? pattern call | continue
        unless found.contains (rule.at values) do found := found.push (rule.at values)
        for other in callsIn (bound values) rule.conclusion do
          unless queue.contains other || given.contains other do queue := queue.push other
  return if found.size ≥ maxInstances && !anyCall then #[] else (found.take (if anyCall then 16 else maxInstances)).reverse

private def searchLimit := 3000

/-- The first and last numbers that meet a rule's conditions, as in "the least number such that". -/
private def extremes (rule : Rule) : Array String :=
  if rule.domains.size != 1 || rule.conditions.isEmpty || (comparison? rule.conclusion).all (·.relation == .eq) then #[] else
  let allowed := (Array.range searchLimit).filter fun value : Nat => rule.allows #[value]
  (allowed[0]?.toList ++ (allowed.back?.filter (· < searchLimit / 2)).toList).eraseDups.toArray.map fun value : Nat => rule.at #[value]

def instances (survey : Survey) (rules : Array Rule) : Array Choice :=
  let ground := callsIn fun _ => none
  let facts := survey.hypotheses.map (·.type) |>.filter (!·.isForall)
  let given := (facts.filterMap defined?).filterMap (call? fun _ => none)
  let wanted := (ground survey.target ++ facts.flatMap ground).toList.eraseDups.toArray
  let choice (kind : String) (penalty : Float) (tactics : Array String) : Array Choice :=
    if tactics.isEmpty then #[] else #[{ kind, penalty, slots := [("instances", lines tactics)] }]
  choice "instances" 0 (chain rules wanted given false) ++ choice "instances" 1 (chain rules wanted given true)
    ++ rules.flatMap fun rule =>
      if (extremes rule).isEmpty then #[] else choice "extreme_instances" 0 ((extremes rule).push s!"clear {rule.name.replace "@" ""}")

/-- Numbers for a target with no other variables, the smallest first. -/
private partial def searchWitnesses (domains : Array Domain) (body : Expr) : Option (Array String) := do
  if let (``Exists, #[type, .lam _ _ inner _]) := body.getAppFnArgs then return ← searchWitnesses (domains.push (← Domain.of? type)) inner
  let side := #[0, searchLimit, 100, 25, 10].getD domains.size 0
  guard (holds? (bound (domains.map fun _ => 1)) body).isSome
  let nth (domain : Domain) (rank : Nat) : Rat := if domain == .nat then rank else if rank % 2 == 1 then (rank / 2 + 1 : Nat) else -(rank / 2 : Nat)
  (List.range (side ^ domains.size)).findSome? fun code =>
    let values := domains.mapIdx fun index domain => nth domain (code / side ^ index % side)
    if holds? (bound values) body == some true then some (values.map numeral) else none

/-- Solves an equation of the body that is linear in the witness. -/
private def solveWitness (type body : Expr) : MetaM (Array String) :=
  withLocalDeclD `witness type fun witness => do
    let some domain := Domain.of? type | return #[]
    let read : ReadM (Array Fact) := polynomial domain witness *> consequences (body.beta #[witness]) none
    let (facts, problem) ← read.run { ring := if domain == .rat then .rat else .int }
    return facts.filterMap fun { polynomial, sign, .. } => do
      let (slope, rest) := (polynomial.coefficient [0], polynomial.cofactor 0 0)
      guard (slope != 0 && polynomial == rest + (Polynomial.atom 0).scale slope && sign != .positive)
      guard (rest.atoms.all fun index => problem.atoms[index]!.domain == domain && !problem.atoms[index]!.term.containsFVar witness.fvarId!)
      let value := rest.scale (-slope⁻¹)
      let spell (p : Polynomial) := p.text (problem.atoms[·]!.text)
      if domain == .rat || value.terms.all (·.2.den == 1) then spell value
      else s!"({spell (value.scale slope.abs)}) / {slope.abs.num}"

def witnesses (survey : Survey) : MetaM (Array Choice) := do
  let (``Exists, #[type, body]) := survey.target.getAppFnArgs | return #[]
  let found := (searchWitnesses #[] survey.target).toArray.map (joined ", ") ++ (← solveWitness type body).take 3
  return found.map fun witness => { kind := "number_witness", slots := [("witness", witness)] }

end Swarm.Arithmetic
