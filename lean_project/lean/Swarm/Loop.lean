import Swarm.Loop.Candidates
import Swarm.Server.Session

/-! The goals that decide which candidates make an invariant, and the lemma that states it. Candidates go by number. -/

namespace Swarm.Loop
open Lean Meta

private def withCandidates [Inhabited α] (goal : MVarId) (action : Setting → Array Expr → MetaM α) : MetaM α := do
  let survey ← Survey.of goal
  let some loop ← find? survey | throwError "the goal has no loop"
  loop.withState fun state => do withLocalDeclD `result (← inferType loop.call) fun result => do
    let goal := survey.target.replace fun e => if e == loop.call then result else none
    let setting := { loop, state, result, goal, inputs := survey.variables.map (·.toExpr) }
    action setting (← candidates setting)

private def tuple (values : Array Expr) : MetaM Expr :=
  values.pop.foldrM (mkAppM ``Prod.mk #[·, ·]) values.back!

private def components (count : Nat) (whole : Expr) : MetaM (Array Expr) := do
  let count + 2 := count | return #[whole]
  return #[← mkAppM ``Prod.fst #[whole]] ++ (← components (count + 1) (← mkAppM ``Prod.snd #[whole]))

private def conjunction (facts : Array Expr) : Expr :=
  facts.foldr mkAnd (.const ``True [])

/-- That every candidate holds after any number of rounds. It is for testing, not for proof. -/
def probe (goal : MVarId) : MetaM Expr := withCandidates goal fun { loop, state, .. } candidates => do
  let start ← tuple loop.initial
  let type ← inferType start
  let step ← withLocalDeclD `state type fun whole => do
    mkLambdaFVars #[whole] (← loop.round (← components state.size whole) type tuple fun _ => pure whole)
  withLocalDeclD `rounds Nat.mkType fun rounds => do
    let reached ← components state.size (← mkAppM ``Nat.repeat #[step, rounds, start])
    let definitions ← (state.zip reached).mapM fun (x, value) => mkEq x value
    mkForallFVars (#[rounds] ++ state) (← mkArrowN definitions (conjunction candidates))

/-- That from the `assumed` candidates one round keeps the `kept` ones, and with `exits`, ends only where the goal holds. -/
def obligation (assumed kept : Array Nat) (exits : Bool) (goal : MVarId) : MetaM Expr :=
  withCandidates goal fun { loop, state, goal, result, .. } candidates => do
    let nothing {α : Type} (_ : α) : MetaM Expr := pure (.const ``True [])
    let ends ← loop.round state (.sort .zero) nothing fun value => pure (goal.replaceFVar result value)
    let keeps ← kept.mapM fun index =>
      loop.round state (.sort .zero) (fun next => pure (candidates[index]!.replaceFVars state next)) nothing
    mkForallFVars state (← mkArrowN (assumed.map (candidates[·]!)) (conjunction (if exits then #[ends] ++ keeps else keeps)))

/-- The goal from any state in which the `assumed` candidates hold. -/
def statement (assumed : Array Nat) (goal : MVarId) : MetaM Expr :=
  withCandidates goal fun { loop, state, goal, result, .. } candidates => do
    let conclusion := goal.replaceFVar result (mkAppN loop.call.getAppFn (loop.arguments state))
    let invariant := assumed.map (candidates[·]!)
    let used := (← (collectFVars {} conclusion).addDependencies).fvarSet
    let locals := (← visibleLocals).filter fun decl => decl.toExpr != result && !state.contains decl.toExpr
    let isAssumption (decl : LocalDecl) := do
      return (← isProp decl.type) && !(← whnfR decl.type).isTrue && !decl.type.hasAnyFVar (!used.contains ·)
    let inputs := locals.filter (used.contains ·.fvarId)
    let assumptions ← locals.filterM fun decl => pure (!used.contains decl.fvarId) <&&> isAssumption decl
    let names := (Array.range invariant.size).map fun i => Name.mkSimple s!"inv{i + 1}"
    withLocalDeclsDND (names.zip invariant) fun facts =>
      mkForallFVars (inputs.map (·.toExpr) ++ state ++ assumptions.map (·.toExpr) ++ facts) conclusion

def offer (survey : Survey) : MetaM Offer := do
  let some loop ← find? survey | return {}
  let function := (privateToUserName loop.call.getAppFn.constName!).components.map toString
  return {
    traits := #["counts"], choices := #[{ kind := "loop", slots := [("function", "_".intercalate (function.drop (function.length - 2)))] }] }

/-- The new goal that a request asks for: the probe, or an obligation. -/
def derived (params : Json) (goal : MVarId) : MetaM Expr := do
  let field {α : Type} [FromJson α] (name : String) : MetaM α := ofExcept (params.getObjValAs? α name)
  if params.isNull then probe goal else obligation (← field "assumed") (← field "kept") (← field "exits") goal

def statementText (request : Request) : IO Json := do
  let saved ← request.goal
  query (request := request) fun params goal => do
    toJson <$> printStatement saved.scope (← statement (← ofExcept (fromJson? params)) goal)

end Swarm.Loop
