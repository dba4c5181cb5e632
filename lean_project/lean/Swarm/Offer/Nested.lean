import Swarm.Server.Vocabulary

/-! What recursion through a list needs: induction on a type that contains lists of itself, and rid of `attach`. -/

namespace Swarm.Offer
open Lean Meta

/-- That `claim` holds of every value of type `subject` within `value`. -/
private partial def throughout (subject claim value : Expr) : OptionT MetaM Expr := do
  let type ← whnfR (← inferType value)
  if ← isDefEq type subject then return claim.beta #[value]
  if type.isAppOfArity ``Prod 2 then
    let parts ← #[``Prod.fst, ``Prod.snd].filterMapM fun part => do (throughout subject claim (← mkAppM part #[value])).run
    guard !parts.isEmpty
    return mkAndN parts.toList
  guard ([``List, ``Array, ``Option].any (type.isAppOfArity · 1))
  withLocalDeclD `x type.appArg! fun member => do
    mkForallFVars #[member] (← mkArrow (← mkAppM ``Membership.mem #[value, member]) (← throughout subject claim member))

/-- The recursor of a nested type has a motive for each container. Each is given the goal, for all that it contains. -/
private def onNested (survey : Survey) (decl : LocalDecl) : OptionT MetaM Choice := do
  let type ← whnfR decl.type
  let some (.inductInfo info) := type.getAppFn.constName?.bind (← getEnv).find? | failure
  guard (info.isNested && info.all.length == 1 && info.numIndices == 0 && survey.target.containsFVar decl.fvarId)
  let others := survey.variables.filter fun other =>
    other.fvarId != decl.fvarId && !other.type.isForall && survey.target.containsFVar other.fvarId
  let varying := (← collectForwardDeps (#[decl.toExpr] ++ others.map (·.toExpr)) false).erase decl.toExpr
  let claim ← mkLambdaFVars #[decl.toExpr] (← mkForallFVars varying survey.target)
  let recursor ← getConstInfoRec (mkRecName info.name)
  let levels := (if recursor.levelParams.length > info.levelParams.length then [.zero] else []) ++ type.getAppFn.constLevels!
  let signature ← instantiateForall (recursor.type.instantiateLevelParams recursor.levelParams levels) type.getAppArgs
  let motives ← forallBoundedTelescope signature recursor.numMotives fun motives _ => (motives.extract 1).mapM fun motive => do
    let text ← withLocalDeclD `parts (← inferType motive).bindingDomain! fun parts => do
      let predicate ← mkLambdaFVars #[parts] (← throughout type claim parts)
      OptionT.mk (withOptions (·.setBool `pp.funBinderTypes true) (spellTerm predicate))
    return s!"({← motive.fvarId!.getUserName} := {text})"
  let words := if others.isEmpty then [] else "generalizing" :: others.toList.map (toString ·.userName)
  return { kind := "nested_induction", slots := [
    ("variable", toString decl.userName), ("generalizing", " ".intercalate words),
    ("recursor", " ".intercalate ((← spell recursor.name) :: motives.toList))] }

/-- Well-founded recursion on `xs.filter p` leaves `(xs.attach.filter _).unattach`, which `simp` cannot undo. -/
private def onAttached (hypothesis : LocalDecl) : OptionT MetaM Choice := do
  let some call := hypothesis.type.find? fun e =>
    e.isAppOfArity ``List.unattach 3 && e.appArg!.isAppOfArity ``List.filter 3 && !e.hasLooseBVars | failure
  let test := call.appArg!.appFn!.appArg!
  let plain ← withLocalDeclD `x (call.getArg! 0) fun x => withLocalDeclD `h ((call.getArg! 1).beta #[x]) fun h => do
    let body ← whnfCore (test.beta #[← mkAppOptM ``Subtype.mk #[none, call.getArg! 1, x, h]])
    guard !(body.containsFVar h.fvarId!)
    mkLambdaFVars #[x] body
  return { kind := "attached", slots := [("hypothesis", toString hypothesis.userName), ("test", ← OptionT.mk (spellTerm plain))] }

def nested (survey : Survey) : MetaM Offer :=
  return { choices := (← survey.variables.filterMapM (onNested survey · |>.run))
    ++ (← survey.hypotheses.filterMapM (onAttached · |>.run)).take 1 }

end Swarm.Offer
