import Swarm.Export.Terms

/-! Conjectures over a goal's symbols, as statements that read well and elaborate in the goal's scope. -/

namespace Swarm.Export
open Lean Meta

partial def readTerm (symbol : String → MetaM Expr) (variables : Array Expr) : Json → MetaM Expr
  | .arr #[.str id, .arr arguments] => return (← symbol id).beta (← arguments.mapM (readTerm symbol variables))
  | index => return variables[← ofExcept index.getNat?]!

/-- Puts back the proofs and decision procedures that symbols leave out, where they can be found. -/
def restore (e : Expr) : MetaM Expr :=
  transform e (post := fun e => do
    if let some p := e.app1? ``Classical.propDecidable then
      return .done ((← synthInstance? (.app (.const ``Decidable []) p)).getD e)
    let some p := e.app1? ``lcProof | return .continue
    return .done (((← findLocalDeclWithType? p).map Expr.fvar).getD e))

def readStatement (statics : Array Expr) (symbol : String → MetaM Expr) (json : Json) : MetaM Expr := do
  let variables ← ofExcept (json.getObjValAs? (Array (String × String)) "variables")
  let declarations ← variables.mapM fun (name, sort) => return (Name.mkSimple name, ← symbol sort)
  withLocalDeclsDND declarations fun xs => do
    let rec assuming : List Json → MetaM Expr
      | [] => do restore (← readTerm symbol xs (json.getObjValD "target"))
      | hypothesis :: rest => do
        withLocalDeclD `h (← restore (← readTerm symbol xs hypothesis)) fun h => do mkForallFVars #[h] (← assuming rest)
    let body ← mkForallFVars xs (← assuming (← ofExcept (json.getObjValAs? (List Json) "hypotheses")))
    let mentioned := (← (collectFVars {} body).addDependencies).fvarSet
    -- A law such as `LawfulBEq α` is never mentioned, yet the lemma may be false without it.
    let needed ← statics.filterM fun static => do
      let type ← inferType static
      return mentioned.contains static.fvarId! || ((← isProp type) && !type.hasAnyFVar (!mentioned.contains ·))
    let mut binders := #[]
    for static in needed do
      binders := binders.push (static.fvarId!, if (← inferType static).isSort then BinderInfo.implicit else .instImplicit)
    withNewBinderInfos binders (mkForallFVars needed body)

/-- The plainest text that elaborates back to `statement`, in an empty context. -/
def printStatement (statement : Expr) : MetaM (Option String) := withLCtx {} {} do
  let plain (options : Options) := (options.set `pp.funBinderTypes true).set `pp.mvars false |>.set `pp.deepTerms true
  let typed (options : Options) := ((plain options).set `pp.numericTypes true).set `pp.coercions.types true
  for options in [plain, typed, fun options => (typed options).set `pp.analyze true] do
    let text := (← withOptions options (ppExpr statement)).pretty (width := 10000)
    let .ok stx := Parser.runParserCategory (← getEnv) `term text | continue
    let elaborate : Elab.TermElabM Bool := Elab.Term.withoutErrToSorry do
      let again ← Elab.Term.elabTermAndSynthesize stx (some (.sort .zero))
      return !again.hasExprMVar && (← withNewMCtxDepth (allowLevelAssignments := true) (isDefEq again statement))
    let levelNames := (collectLevelParams {} statement).params.toList
    if ← try elaborate.run' {} { levelNames } catch _ => pure false then return some text
  return none

/-- The text of each conjecture, or `null` for one that is ill-typed or cannot be written down. -/
def renderStatements (params : Json) (goal : MVarId) : MetaM Json := withIntroduced goal fun _ => do
  let statics ← staticsOfGoal
  let symbol (id : String) := do readWire statics (← ofExcept ((params.getObjValD "wires").getObjValAs? String id))
  let statements ← ofExcept (params.getObjValAs? (Array Json) "statements")
  toJson <$> statements.mapM fun json => do
    try printStatement (← readStatement statics symbol json) catch _ => pure none

end Swarm.Export
