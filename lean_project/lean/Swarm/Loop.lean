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

/-- That one candidate follows from others. -/
def implication (assumed : Array Nat) (implied : Nat) (goal : MVarId) : MetaM Expr :=
  withCandidates goal fun { state, .. } candidates => do
    mkForallFVars state (← mkArrowN (assumed.map (candidates[·]!)) candidates[implied]!)

/-- Renames the bound variables that would hide one of the state. -/
private def apart (state : Array Expr) (fact : Expr) : MetaM Expr := do
  let hidden ← state.mapM (·.fvarId!.getUserName)
  let other ← freshName "k" ((← visibleLocals).map (·.userName))
  Core.transform fact (post := fun e => return .done <| match e with
    | .forallE name type body info => if hidden.contains name then .forallE other type body info else e
    | _ => e)

/-- The goal from any state in which the `assumed` candidates hold, with a line for each. -/
def statement (scope : Scope) (assumed : Array Nat) (goal : MVarId) : MetaM String :=
  withCandidates goal fun { loop, state, goal, result, .. } candidates => do
    let conclusion := goal.replaceFVar result (mkAppN loop.call.getAppFn (loop.arguments state))
    let used := (← (collectFVars {} conclusion).addDependencies).fvarSet
    let locals := (← visibleLocals).filter fun decl => decl.toExpr != result && !state.contains decl.toExpr
    let (inputs, others) := locals.partition (used.contains ·.fvarId)
    let assumptions ← (others.map (·.type)).filterM fun type =>
      return (← isProp type) && !(← whnfD type).isTrue && !type.hasAnyFVar (!used.contains ·)
    let binders ← (inputs ++ (← state.mapM (·.fvarId!.getDecl))).mapM fun decl => do
      let binder := s!"{decl.userName} : {← printIn scope decl.type}"
      return if (← isClass? decl.type).isSome then s!"[{binder}]" else if decl.type.isSort then s!"\{{binder}}" else s!"({binder})"
    let premises ← (assumptions ++ assumed.map (candidates[·]!)).mapM fun fact => do
      let text ← printIn scope (← apart state fact)
      return if fact.isForall || fact.isAppOf ``Exists || fact.isAppOf ``Iff then s!"({text}) →\n" else s!"{text} →\n"
    return s!"∀ {" ".intercalate binders.toList}, {String.join premises.toList}{← printIn scope (← apart state conclusion)}"

def offer (survey : Survey) : MetaM Offer := do
  let traits := traitsOf [
    ("prefixes", (survey.inTarget ++ survey.inHypotheses).any (·.isAppOf ``List.take)),
    ("writes", survey.inTarget.any fun e => [``Array.set!, ``Array.setIfInBounds, ``Array.push].any e.isAppOf),
    ("program", survey.vocabulary.definitions.any fun definition => definition.body.getUsedConstants.any
      [``Array, ``List.all, ``List.any, ``List.isPerm].contains || (definition.isRecursive && definition.loops))]
  let some loop ← find? survey | return { traits }
  let name := loop.call.getAppFn.constName!
  let function := (privateToUserName name).components.map toString
  let others ← survey.vocabulary.definitions.filterM fun other => return other.name != name && !(← isReducible other.name)
  return {
    traits := traits.push "counts", lists := #[("beside_loop", ← others.mapM (spell ·.name))]
    choices := #[{ kind := "loop", slots := [("call", ← spell name), ("name", "_".intercalate (function.drop (function.length - 2)))] }] }

/-- The new goal that a request asks for: the probe, an implication or an obligation. -/
def derived (params : Json) (goal : MVarId) : MetaM Expr := do
  let field {α : Type} [FromJson α] (name : String) : MetaM α := ofExcept (params.getObjValAs? α name)
  if params.isNull then probe goal
  else if let some implied ← field "implied" then implication (← field "assumed") implied goal
  else obligation (← field "assumed") (← field "kept") (← field "exits") goal

def statementText (request : Request) : IO Json := do
  let saved ← request.goal
  query (request := request) fun params goal => do
    toJson <$> statement saved.scope (← ofExcept (fromJson? params)) goal

end Swarm.Loop
