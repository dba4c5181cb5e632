import Swarm.Server.Vocabulary

/-! The logical shape of a goal: what can be introduced, taken apart or rewritten with. -/

namespace Swarm.Offer
open Lean Meta

def connectives : List (Name × String) := [
  (``And, "and"), (``Or, "or"), (``Iff, "iff"), (``Exists, "exists"), (``Eq, "equation"), (``Not, "not"), (``Ne, "not"),
  (``False, "false"), (``LE.le, "order"), (``LT.lt, "order"), (``GE.ge, "order"), (``GT.gt, "order"), (``Dvd.dvd, "divides")]

private def shape (proposition : Expr) : Option String :=
  if proposition.isForall then "forall" else proposition.getAppFn.constName?.bind (List.lookup · connectives)

private def taken : MetaM (Array Name) :=
  return (← visibleLocals).map (·.userName)

private def introduction (target : Expr) : MetaM (Array Choice) := do
  let taken ← taken
  let names ← forallTelescope target fun binders _ => binders.foldlM (init := #[]) fun names binder => do
    let decl ← binder.fvarId!.getDecl
    let wanted ← if decl.userName.hasMacroScopes then conventionalName decl.userName decl.type else pure decl.userName.toString
    return names.push (← freshName wanted (taken ++ names))
  return if names.isEmpty then #[] else #[{ kind := "introduction", slots := [("names", " ".intercalate (names.toList.map toString))] }]

/-- The names for the parts of nested `∧` and `∃`. -/
private partial def partNames (proposition : Expr) (taken : Array Name) : MetaM (Array Name) := do
  match_expr proposition with
  | And _ right =>
    let name ← freshName "h" taken
    return #[name] ++ (← partNames right (taken.push name))
  | Exists type body =>
    let name ← freshName (← conventionalName (if body.isLambda then body.bindingName! else `x) type) taken
    return #[name] ++ (← withLocalDeclD name type fun x => partNames (body.beta #[x]) (taken.push name))
  | _ => return #[← freshName "h" taken]

private def uses (survey : Survey) (hypothesis : LocalDecl) : MetaM (Array Choice) := do
  let type := hypothesis.type.cleanupAnnotations
  let slots := [("hypothesis", toString hypothesis.userName)]
  let env ← getEnv
  let mut choices : Array Choice := #[]
  if type.isAppOf ``And || type.isAppOf ``Exists then
    let names ← partNames type (← taken)
    choices := choices.push { kind := "conjunction", slots := ("names", ", ".intercalate (names.toList.map toString)) :: slots }
  if type.isAppOf ``Or then choices := choices.push { kind := "disjunction", slots }
  if (applications type).any fun e => isBranch env e && !e.hasLooseBVars then
    choices := choices.push { kind := "branching_hypothesis", slots }
  let conclusion := type.getForallBody
  if conclusion.isEq || conclusion.isAppOf ``Iff then
    let occurs (side : Expr) := side.isApp && survey.inTarget.any (·.getAppFn == side.getAppFn)
    if occurs conclusion.appFn!.appArg! then choices := choices.push { kind := "rewrite", slots := ("direction", "") :: slots }
    if occurs conclusion.appArg! then choices := choices.push { kind := "rewrite", slots := ("direction", "← ") :: slots }
  if type.isForall && conclusion.getAppFn == survey.target.getAppFn then
    choices := choices.push { kind := "implication", slots }
  return choices

/--
A quantified implication applied to the hypotheses that meet its premises. If its conclusion is the target, the other
premises become goals; if not, all must be met.
-/
private def instantiation (survey : Survey) (rule : LocalDecl) : MetaM (Array Choice) := withoutModifyingState do
  let type := rule.type.cleanupAnnotations
  unless type.isForall && !type.isArrow do return #[]
  let (holes, infos, conclusion) ← forallMetaTelescope type
  let fits (pattern term : Expr) := pure (pattern.getAppFn == term.getAppFn) <&&> withReducible (isDefEq pattern term)
  let concludes ← fits conclusion survey.target
  let mut arguments := #[]
  for hole in holes, info in infos do
    let premise ← instantiateMVars (← inferType hole)
    if ← isProp premise then
      let proof? ← survey.hypotheses.findRevM? fun other => fits premise other.type.cleanupAnnotations
      if let some proof := proof? then hole.mvarId!.assign proof.toExpr
      arguments := arguments.push (proof?.elim "?_" (toString ·.userName))
    else if info.isExplicit then arguments := arguments.push "_"
  let isDetermined ← holes.allM fun hole => hole.mvarId!.isAssigned <||> (pure concludes <&&> isProof hole)
  unless isDetermined && arguments.any (!["_", "?_"].contains ·) do return #[]
  let slots := [("hypothesis", toString rule.userName), ("arguments", " ".intercalate arguments.toList)]
  return #[{ kind := if concludes then "conclusion" else "consequence", slots }]

def logic (survey : Survey) : MetaM Offer := do
  let env ← getEnv
  let target := survey.target
  let everywhere := survey.inTarget ++ survey.inHypotheses
  let isNumber (type : Expr) := type.isConstOf ``Nat || type.isConstOf ``Int
  let compares (e : Expr) := e.getAppNumArgs > 1 && (shape e).isSome && isNumber (e.getArg! 0)
  let equated ← target.eq?.mapM (whnfR ·.1)
  let instantiations ← survey.hypotheses.flatMapM (instantiation survey)
  let traits := traitsOf [
    ("instantiable", !instantiations.isEmpty),
    ("closed", !target.hasFVar),
    ("hypotheses", !survey.hypotheses.isEmpty),
    ("arithmetic", everywhere.any compares),
    ("branches", survey.inTarget.any fun e => isBranch env e && !e.hasLooseBVars),
    ("lets", (target.find? (·.isLet)).isSome),
    ("equates_functions", equated.any (·.isForall)),
    ("equates_sequences", equated.any fun type => type.isAppOf ``Array || type.isAppOf ``List),
    ("equates_own", equated.any fun type => type.getAppFn.constName?.any (isOwn env)),
    ("equates_booleans", equated.any (·.isConstOf ``Bool) && !target.appArg!.isConst)]
  let uses ← survey.hypotheses.flatMapM (uses survey)
  -- The order in which hypotheses are taken apart makes no difference.
  let (parts, others) := uses.partition (·.kind == "conjunction")
  let quantified := survey.hypotheses.filter fun each => each.type.isForall && !each.type.isArrow && !target.containsFVar each.fvarId
  let names := " ".intercalate (quantified.toList.map (toString ·.userName))
  let forgetting : Array Choice := if quantified.isEmpty then #[] else #[{ kind := "quantified_hypotheses", slots := [("hypotheses", names)] }]
  return {
    traits := traits ++ (shape target).toArray
    choices := (← introduction target) ++ parts.take 1 ++ instantiations.take 1 ++ forgetting ++ others }

end Swarm.Offer
