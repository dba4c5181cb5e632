import Swarm.Server.Vocabulary

/-! A call of a tail-recursive function, seen as a loop over the parameters that change. -/

namespace Swarm.Loop
open Lean Meta

/-- Rebuilds the `if`s and `match`es of a body around new leaves of type `type`. -/
partial def mapLeaves (type : Expr) (leaf : Expr → MetaM Expr) (body : Expr) : MetaM Expr := do
  let go := mapLeaves type leaf
  let under (count : Nat) (branch : Expr) := lambdaBoundedTelescope branch count fun xs inner => do mkLambdaFVars xs (← go inner)
  let body := body.consumeMData.headBeta
  let level ← getLevel type
  if let .letE _ _ value inner _ := body then return ← go (inner.instantiate1 value)
  match_expr body with
  | ite _ condition decides yes no => return mkApp5 (.const ``ite [level]) type condition decides (← go yes) (← go no)
  | dite _ condition decides yes no => return mkApp5 (.const ``dite [level]) type condition decides (← under 1 yes) (← under 1 no)
  | _ =>
    let some app ← matchMatcherApp? body | leaf body
    let (some position, true) := (app.uElimPos?, app.remaining.isEmpty) | leaf body
    return MatcherApp.toExpr { app with
      matcherLevels := app.matcherLevels.set! position level
      motive := ← lambdaTelescope app.motive fun xs _ => mkLambdaFVars xs type
      alts := ← (app.altNumParams.zip app.alts).mapM fun (count, alt) => under count alt }

structure Shape where
  call : Expr
  /-- The function as it was written. -/
  source : Expr
  /-- The positions of the parameters that a recursive call changes. -/
  varying : Array Nat

namespace Shape

def initial (loop : Shape) : Array Expr :=
  loop.varying.map loop.call.getArg!

def arguments (loop : Shape) (state : Array Expr) : Array Expr :=
  (loop.varying.zip state).foldl (fun arguments (position, value) => arguments.set! position value) loop.call.getAppArgs

/-- One round from `state`, with `next` of the new state where it goes on, and `exit` of the result where it ends. -/
def round (loop : Shape) (state : Array Expr) (type : Expr) (next : Array Expr → MetaM Expr) (exit : Expr → MetaM Expr) :
    MetaM Expr :=
  mapLeaves type (body := loop.source.beta (loop.arguments state)) fun leaf =>
    if leaf.getAppFn.consumeMData == loop.call.getAppFn then next (loop.varying.map leaf.getArg!) else exit leaf

/-- Runs `action` with a new variable for each parameter that changes. -/
def withState [Inhabited α] (loop : Shape) (action : Array Expr → MetaM α) : MetaM α := do
  let hints ← forallTelescope (← inferType loop.call.getAppFn) fun xs _ => loop.varying.mapM (xs[·]!.fvarId!.getUserName)
  let mut taken := (← visibleLocals).map (·.userName)
  let mut declarations := #[]
  for hint in hints, value in loop.initial do
    let type ← inferType value
    let name ← freshName (← if hint.hasMacroScopes then conventionalName hint type else pure hint.toString) taken
    taken := taken.push name
    declarations := declarations.push (name, type)
  withLocalDeclsDND declarations action

end Shape

/-- Read from the equations, since in the source a `match` gives new names even to what it leaves alone. -/
private def changing (function : Name) (arity : Nat) : MetaM (Array Nat) := do
  let steps ← ((← getEqnsFor? function).getD #[]).flatMapM fun equation => do
    forallTelescope (← getConstVal equation).type fun _ body => do
      let some (_, left, right) := body.eq? | return #[]
      return (applications (← zetaReduce right)).filter (·.isAppOfArity function arity) |>.map (left, ·)
  return (Array.range arity).filter fun i => steps.any fun (left, call) => left.getAppArgs[i]? != call.getAppArgs[i]?

private def shapeOf (call : Expr) (definition : Definition) : MetaM (Option Shape) := do
  let info ← getConstInfo definition.name
  let source := definition.body.instantiateLevelParams info.levelParams call.getAppFn.constLevels!
  let recurses (e : Expr) := (e.find? (·.isConstOf definition.name)).isSome
  lambdaTelescope source fun parameters body => do
    let types ← parameters.mapM inferType
    if parameters.size != call.getAppNumArgs || !types.any (·.isConstOf ``Nat) then return none
    let rest ← mapLeaves (.sort .zero) (body := body) fun leaf => do
      unless leaf.isAppOfArity definition.name parameters.size do return if recurses leaf then leaf else .const ``True []
      return if leaf.getAppArgs.any recurses then leaf else .const ``True []
    if recurses rest then return none
    let varying ← changing definition.name parameters.size
    let isDependent := varying.any fun i => types.any (·.containsFVar parameters[i]!.fvarId!)
    let hasCounter := varying.any (types[·]!.isConstOf ``Nat)
    return if isDependent || !hasCounter then none else some { call, source, varying }

/-- The first call in the target that is a loop with a counter. -/
def find? (survey : Survey) : MetaM (Option Shape) :=
  survey.inTarget.findSomeM? fun call => do
    let some definition := survey.vocabulary.find? call | return none
    if call.hasLooseBVars || !definition.isRecursive then return none
    shapeOf call definition

end Swarm.Loop
