import Swarm.Export.Terms
import Swarm.Loop.Candidates
import Swarm.Server.Session

/-! A loop and its candidates as programs for the lab, and the text of the invariant that the lab chose from them. -/

namespace Swarm.Loop
open Lean Meta

private def withLoop [Inhabited α] (params : Json) (goal : MVarId) (action : Survey → Setting → MetaM α) : MetaM α := do
  let survey ← Survey.of goal
  let some loop := (← all survey)[← ofExcept (params.getObjValAs? Nat "loop")]? | throwError "the goal has no such loop"
  loop.withSetting survey (action survey)

/-- What is known of a walk's index without being guessed. -/
private def Setting.given (setting : Setting) : MetaM (Array Expr) :=
  setting.loop.walk?.toArray.mapM fun walk => do mkLE setting.state[walk.index]! (← sizeOf walk.source)

private def Setting.unchanged (setting : Setting) : MetaM (Array Expr) :=
  setting.constants.filter (fun (_, start) => ![``Unit.unit, ``PUnit.unit].any start.isAppOf) |>.mapM fun (x, start) => mkEq x start

/-- The fact for whatever the options that it looks into hold. -/
private def Setting.closed (setting : Setting) (fact : Expr) : MetaM Expr :=
  setting.contents.foldrM (init := fact) fun (option, content) fact => do
    unless fact.containsFVar content.fvarId! do return fact
    mkForallFVars #[content] (← mkArrow (← mkEq option (← mkAppM ``some #[content])) fact)

/-- The same, in a form that can be computed. -/
private def Setting.computable (setting : Setting) (fact : Expr) : MetaM Expr :=
  setting.contents.foldrM (init := fact) fun (option, content) fact => do
    unless fact.containsFVar content.fvarId! do return fact
    mkForallFVars #[content] (← mkArrow (← mkAppM ``Membership.mem #[← mkAppM ``Option.toList #[option], content]) fact)

def probe (params : Json) (goal : MVarId) : MetaM Json := withLoop params goal fun survey setting => do
  let { loop, state, .. } := setting
  let listed (values : Array Expr) := tuple (values.push (toExpr ()))
  let start ← listed loop.initial
  let type ← inferType start
  let step ← loop.round state (← mkAppM ``Option #[type]) (fun next => do mkAppM ``some #[← listed next]) fun _ => mkNone type
  let ends ← loop.round state (.sort .zero) (fun _ => pure (.const ``True [])) (pure <| setting.goal.replaceFVar setting.result ·)
  let programs := #[#[start, step, ends], (← setting.given) ++ (← setting.unchanged), ← guards setting] ++
    (← (← candidates setting).mapM (·.mapM setting.computable))
  let foreign := setting.auxiliaries ++ (loop.dependents survey).map (·.toExpr)
  let inputs ← (← mkFreshExprMVar (some (.const ``True []))).mvarId!.tryClearMany' (foreign.map (·.fvarId!))
  Export.exportGoal params inputs.1 programs

/-- Renames the bound variables that would hide one of the state. -/
private def apart (state : Array Expr) (fact : Expr) : MetaM Expr := do
  let hidden ← state.mapM (·.fvarId!.getUserName)
  let other ← freshName "k" ((← visibleLocals).map (·.userName))
  Core.transform fact (post := fun e => return .done <| match e with
    | .forallE name type body info => if hidden.contains name then .forallE other type body info else e
    | .lam name type body info => if hidden.contains name then .lam other type body info else e
    | _ => e)

private def nameOf (x : Expr) : MetaM String := toString <$> x.fvarId!.getUserName

/-- The lemma that the goal holds from any state in which the facts do, and the arguments that start it. -/
private def asLemma (scope : Scope) (survey : Survey) (setting : Setting) (facts : Array Expr) (idle : Array Nat) :
    MetaM (List (String × String)) := do
  let { loop, state, .. } := setting
  let source := (loop.walk?.map (·.source) <|> setting.sequences.find? (!·.isFVar)).getD loop.call
  let taken := (← visibleLocals).map (·.userName)
  let type ← inferType source
  withLocalDeclsDND #[(← freshName "rest" taken, type), (← freshName "xs" taken, type)] fun lists => do
    let (rest, whole) := (lists[0]!, lists[1]!)
    let remainder? ← loop.walk?.mapM (·.rest state)
    let known := (survey.hypotheses.filter fun decl => (loop.dependents survey).all (·.fvarId != decl.fvarId)).zipIdx
      |>.filter (!idle.contains ·.2) |>.map (·.1.type)
    let own := (← remainder?.toArray.mapM (mkEq rest)) ++ (← setting.given) ++ facts.map (·.replace fun e => if remainder? == e then rest else none)
    let lines := own.push (setting.goal.replaceFVar setting.result (loop.resume state rest))
    -- The lemma is about any list, if it needs nothing of how this one was made.
    let joined (e : Expr) := e.replace fun e => if e == source then whole else none
    let isWhole := !source.isFVar && source != loop.call && !source.isAppOf ``List.range && lines.all fun line => !(joined line).hasAnyFVar source.containsFVar
    let (known, lines) := if isWhole then (known.map joined, lines.map joined) else (known, lines)
    let used := (← (lines.foldl collectFVars {}).addDependencies).fvarSet
    let assumptions ← known.filterM fun type => return !(← whnfD type).isTrue && !type.hasAnyFVar (!used.contains ·)
    let locals := (← visibleLocals).filter (used.contains ·.fvarId)
    let (varying, fixed) := locals.partition fun decl => state.contains decl.toExpr || decl.toExpr == rest
    let binders ← (fixed ++ varying).mapM fun decl => do
      let binder := s!"{decl.userName} : {← printIn scope decl.type}"
      return if (← isClass? decl.type).isSome then s!"[{binder}]" else if decl.type.isSort then s!"\{{binder}}" else s!"({binder})"
    let env ← getEnv
    let line (isPremise : Bool) (fact : Expr) : MetaM String := do
      let text ← printIn scope (← apart state fact)
      let reachesRight := (fact.find? fun e => e.isForall || e.isAppOf ``Exists || isBranch env e).isSome
      return if fact.isAppOf ``Iff || (isPremise && reachesRight) then s!"({text})" else text
    let texts := (← (assumptions ++ lines.pop).mapM (line true)).push (← line false lines.back!)
    let conclusion := lines.back!.getForallBodyMaxDepth (loop.dependents survey).size
    let hidden ← locals.filterM fun decl => return !conclusion.containsFVar decl.fvarId && (← isClass? decl.type).isNone
    let start := (loop.call.getAppArgs.zip (loop.resume state rest).getAppArgs).find? (·.2 == rest) |>.elim rest (·.1)
    let arguments ← hidden.mapM fun decl => do
      let value := if decl.toExpr == whole then source else if decl.toExpr == rest then start else decl.toExpr.replaceFVars state loop.initial
      return s!" ({decl.userName} := {(← spellTerm value).getD "_"})"
    return [("arguments", String.join arguments.toList),
      ("statement", s!"∀ {" ".intercalate binders.toList}, {" →\n".intercalate texts.toList}")]

/-- The facts as a function of the index and the accumulator, and a pattern that finds the loop. -/
private def asFunction (setting : Setting) (facts : Array Expr) : MetaM (List (String × String)) := do
  let { loop, state, .. } := setting
  let taken := (← visibleLocals).filter (fun decl => !state.pop.contains decl.toExpr && decl.toExpr != setting.result) |>.map (·.userName)
  withLocalDeclD (← freshName "acc" taken) (← inferType loop.call) fun acc => do
    let all := if facts.isEmpty then .const ``True [] else facts.pop.foldr mkAnd facts.back!
    let body ← apart #[acc, state.back!] (all.replaceFVars state.pop (← components acc))
    let text := (← withOptions statementOptions (ppExpr body)).pretty (width := 90)
    let brief (term : Expr) : MetaM String := do
      let some text ← if (term.find? (·.isLambda)).isSome then pure none else spellTerm term | return "_"
      return if text.contains ' ' then s!"({text})" else text
    return [
      ("invariant", s!"fun {← nameOf state.back!} {← nameOf acc} =>{if text.length > 60 then "\n    " else " "}{text.replace "\n" "\n    "}"),
      ("list", ← brief (loop.walk?.elim loop.call (·.source))),
      ("equation", toString (← freshName "h" taken)), ("result", toString (← freshName "result" taken))]

/-- The slots of the steps that use an invariant. Its facts go by number, each with the number of its guard. -/
def invariant (request : Request) : IO Json := do
  let saved ← request.goal
  query (request := request) fun params goal => withLoop params goal fun survey setting => do
    let (guards, candidates) := (← guards setting, (← candidates setting).flatten)
    let facts ← (← ofExcept (params.getObjValAs? (Array (Option Nat × Nat)) "facts")).mapM fun (guard?, fact) => do
      mkArrowN (guard?.toArray.map (guards[·]!)) (← setting.closed candidates[fact]!)
    let facts := (← setting.unchanged) ++ facts
    let idle ← ofExcept (params.getObjValAs? (Array Nat) "idle")
    let slots ← if setting.loop.kind == .recursion then asLemma saved.scope survey setting facts idle else asFunction setting facts
    return Json.mkObj (slots.map fun (slot, text) => (slot, .str text))

end Swarm.Loop
