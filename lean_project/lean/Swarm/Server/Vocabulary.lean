import Swarm.Server.Names

/-! The user's definitions that a goal is about, and how they compute. -/

namespace Swarm
open Lean Elab Meta

structure Definition where
  name : Name
  isRecursive : Bool
  /-- The parameter of its structural recursion. -/
  recursesOn : Option Nat
  /-- The parameters that it matches on. -/
  matched : Array Nat
  /-- The parameters for which a recursive call computes a new value. -/
  changed : Array Nat
  /-- It has an `if` or a `match`. -/
  branches : Bool
  /-- Its equations rewrite their own right-hand sides, so `simp` would not stop. -/
  loops : Bool
  /-- As it was written, before its recursion was compiled away. -/
  body : Expr

def isBranch (env : Environment) (e : Expr) : Bool :=
  e.isIte || e.isDIte || e.isAppOfArity ``cond 4 || isMatcherAppCore env e

/-- For each alternative of a `match`, its patterns. They have loose variables. -/
def patternsOf (env : Environment) (e : Expr) : Array (Array Expr) := Id.run do
  let (some info, some matcher) := (isMatcherAppCore? env e, e.getAppFn.constName?.bind env.find?) | return #[]
  (Array.range info.numAlts).map fun alternative =>
    (matcher.type.getForallBodyMaxDepth (info.getFirstAltPos + alternative)).bindingDomain!.getForallBody.getAppArgs

/-- The terms that a `match` looks into, without those that all its alternatives only name. -/
def discriminants (env : Environment) (e : Expr) : Array Expr :=
  match isMatcherAppCore? env e with
  | some info =>
    let patterns := patternsOf env e
    (Array.range info.numDiscrs).filterMap fun index =>
      if patterns.all (·[index]?.any (·.isBVar)) then none else e.getAppArgs[info.getFirstDiscrPos + index]?
  | none => #[]

/-- The whole applications in a term, outermost first, with repeats. Those under a binder may have loose variables. -/
partial def applications (term : Expr) : Array Expr :=
  (go term).run #[] |>.2
where go (e : Expr) : StateM (Array Expr) Unit := do
  if (← get).size > 2000 then return
  match e with
  | .app .. => modify (·.push e); go e.getAppFn; e.getAppArgs.forM go
  | .lam _ type body _ | .forallE _ type body _ => go type; go body
  | .letE _ _ value body _ => go value; go body
  | .mdata _ inner | .proj _ _ inner => go inner
  | _ => return

def distinct (terms : Array Expr) : Array Expr :=
  terms.foldl (init := (#[], ({} : ExprSet))) (fun (kept, seen) e => if seen.contains e then (kept, seen) else (kept.push e, seen.insert e)) |>.1

/-- The sequence and the position of `xs[i]`, `xs[i]!` or `xs[i]?`. -/
def read? (e : Expr) : Option (Expr × Expr) :=
  if e.isAppOfArity ``getElem 8 then (e.getArg! 5, e.getArg! 6)
  else if e.isAppOfArity ``getElem! 8 || e.isAppOfArity ``getElem? 7 then (e.appFn!.appArg!, e.appArg!) else none

/-- Nothing for what cannot or need not be unfolded: types, instances, and what Lean generated. -/
def definition? (name : Name) : MetaM (Option Definition) := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return none
  let isGenerated := (privateToUserName name).isInternalDetail || isMatcherCore env name || isAuxRecursor env name
    || isNoConfusion env name || env.isProjectionFn name
  let isType := info.type.getForallBody.isSort && !info.type.getForallBody.isProp
  if isGenerated || isType || info.safety != .safe || (← isInstance name) || info.type.getForallBody.isAppOf ``Decidable then
    return none
  let structural? := Structural.eqnInfoExt.find? env name
  let wellFounded? := WF.eqnInfoExt.find? env name
  let body := (structural?.map (·.value) <|> wellFounded?.map (·.value)).getD info.value
  lambdaTelescope body fun parameters inner => do
    let calls := applications inner
    let matched := (calls.flatMap (discriminants env)).filterMap parameters.idxOf?
    let topMatch := discriminants env inner.consumeMData
    let changed := (Array.range parameters.size).filter fun index =>
      calls.any fun call => call.isAppOf name && call.getAppArgs[index]?.any fun new => new.isApp || new.isLambda
    return some {
      name, body, matched, changed, isRecursive := structural?.isSome || wellFounded?.isSome
      recursesOn := structural?.map (·.recArgPos), branches := calls.any (isBranch env)
      loops := wellFounded?.isSome && !topMatch.any parameters.contains }

structure Vocabulary where
  /-- Those that the goal names come first, then those beneath them. -/
  definitions : Array Definition := #[]
  /-- The user's instances of classes that carry operations. -/
  instances : Array Name := #[]
  /-- All of the user's constants that were reached. -/
  constants : NameSet := {}

def Vocabulary.find? (vocabulary : Vocabulary) (e : Expr) : Option Definition :=
  e.getAppFn.constName?.bind fun name => vocabulary.definitions.find? (·.name == name)

/-- More than this would drown the tactics that are given them. -/
private def maxDefinitions := 40

private def derivedClasses : List Name := [``Decidable, ``DecidableEq, ``Inhabited, ``Repr, ``SizeOf, ``Hashable, ``ToString]

def Vocabulary.of (terms : Array Expr) : MetaM Vocabulary := do
  let env ← getEnv
  let mut vocabulary : Vocabulary := {}
  let mut queue := terms.flatMap (·.getUsedConstants)
  let mut next := 0
  while next < queue.size && vocabulary.definitions.size < maxDefinitions do
    let name := queue[next]!
    next := next + 1
    if vocabulary.constants.contains name || !isOwn env name then continue
    vocabulary := { vocabulary with constants := vocabulary.constants.insert name }
    if let some definition ← definition? name then
      vocabulary := { vocabulary with definitions := vocabulary.definitions.push definition }
      queue := queue ++ definition.body.getUsedConstants
    else if let (true, some (.defnInfo info)) := (← isInstance name, env.find? name) then
      unless derivedClasses.any info.type.getForallBody.isAppOf do
        vocabulary := { vocabulary with instances := vocabulary.instances.push name }
        queue := queue ++ info.value.getUsedConstants
  return vocabulary

/-- What every part of a description starts from. -/
structure Survey where
  goal : MVarId
  target : Expr
  hypotheses : Array LocalDecl
  /-- Neither proofs, types nor instances. -/
  variables : Array LocalDecl
  vocabulary : Vocabulary
  /-- The applications in the target, and in the hypotheses. -/
  inTarget : Array Expr
  inHypotheses : Array Expr

def Survey.of (goal : MVarId) : MetaM Survey := do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  let locals ← visibleLocals
  let hypotheses ← locals.filterM (isProp ·.type)
  let variables ← locals.filterM fun decl =>
    return !decl.isLet && !(← isProp decl.type) && !(← isTypeFormerType decl.type) && (← isClass? decl.type).isNone
  let facts := hypotheses.map (·.type) ++ locals.filterMap (·.value?)
  return {
    goal, target, hypotheses, variables, vocabulary := ← Vocabulary.of (#[target] ++ facts)
    inTarget := applications target, inHypotheses := facts.flatMap applications }

/-- One way to fill the slots of a step. A higher penalty puts it later in the queue. -/
structure Choice where
  kind : String
  slots : List (String × String)
  penalty : Float := 0

/-- What a goal offers to the steps of an adapter. -/
structure Offer where
  traits : Array String := #[]
  lists : Array (String × Array String) := #[]
  choices : Array Choice := #[]

instance : Append Offer :=
  ⟨fun a b => { traits := a.traits ++ b.traits, lists := a.lists ++ b.lists, choices := a.choices ++ b.choices }⟩

def traitsOf (tests : List (String × Bool)) : Array String :=
  (tests.filter (·.2)).map (·.1) |>.toArray

end Swarm
