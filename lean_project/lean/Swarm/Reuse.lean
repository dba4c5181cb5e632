import Swarm.Likeness
import Swarm.Premises
import Swarm.Spelling
import Swarm.Usage
import Swarm.Server.Session

/-! The requests of the library and of the premise ranking. -/

namespace Swarm.Reuse
open Lean Meta Spelling

private def field [FromJson α] (params : Json) (name : String) : MetaM α := ofExcept (params.getObjValAs? α name)

private def isFunctionOrRelation (name : Name) : MetaM Bool := do
  let env ← getEnv
  if !isWritten env name || Features.logic.contains name || isInstanceCore env name || name == ``Unit || name == ``Unit.unit then
    return false
  return (← getConstInfo name).isDefinition || (← isInductivePredicate name)

/-- The functions and relations among the constants: the digests of those from outside Lean's core, and the others' names. -/
private def topics (constants : Array Name) : MetaM (Array String × Array String) := do
  let (core, other) := (← constants.filterM isFunctionOrRelation).partition (Identity.isCore (← getEnv))
  return (← other.mapM Identity.digest, core.map toString)

/-- What to ask the library for. -/
def subject (_ : Json) (goal : MVarId) : MetaM Json := do
  let closed ← closedType goal
  let constants ← beneath closed
  let (own, core) ← topics constants
  let isAboutImports ← (constants.filter (← getEnv).isImportedConst).anyM isFunctionOrRelation
  let (outline, types) ← Likeness.outline closed
  return json% {
    shape: $((← Identity.identify closed).shape), topics: $(own ++ core), outline: $outline,
    types: $(← types.mapM spell), joints: $(← Likeness.joints #[closed]), is_about_imports: $isAboutImports }

def joints (_ : Json) (goal : MVarId) : MetaM Json := do toJson <$> Likeness.joints #[← closedType goal]

/-- The goal as what follows a theorem's name, so that a script for the goal is a script for that theorem. -/
private def signature (goal : MVarId) : MetaM String := do
  let print (term : Expr) : MetaM String := withOptions statementOptions do return (← ppExpr term).pretty 100 4 4
  let binders ← (← visibleLocals).mapM fun decl => do
    let binder := s!"{decl.userName} : {← print decl.type}"
    return match decl.binderInfo with
      | .instImplicit => s!"[{binder}] "
      | .default => s!"({binder}) "
      | _ => s!"\{{binder}} "
  let binders := String.join binders.toList
  return s!"{binders}:{if binders.length > 40 then "\n    " else " "}{← print (← goal.getType)}"

private def entry (goal : MVarId) : MetaM Premises.Entry := do
  let (env, closed) := (← getEnv, ← closedType goal)
  return .of "" (Features.ofGoal env closed ((← beneath closed).filter (isOwn env)))

/-- All that the library keeps about a finished script, whose proof terms name the `constants`. -/
def record (params : Json) (id : MVarId) : MetaM Json := do
  let script ← field params "script"
  let used := (← field params "constants" : Array String).map (·.toName) |>.filter (← getEnv).contains
  let statement ← (← field params "signature" : Option String).getDM (signature id)
  let closed ← closedType id
  let { shape, constants, .. } ← Identity.identify closed
  let definitions ← constants.mapM fun name => return (⟨Premises.shownName name, ← Identity.digest name⟩ : Spelling.Definition)
  -- A signature cannot hold a `let`, so such a proof is good for this goal alone.
  let inStatement? ← if (← visibleLocals).any (·.isLet) then pure none else observing? (collect id false statement)
  let spellings := (inStatement?.getD #[] ++ (← collect id true script)).toList.eraseDups
  let (own, core) ← topics closed.getUsedConstants
  let (outline, types) ← Likeness.outline closed
  let premises ← Premises.usedAmong used |>.run' {}
  let axioms ← used.flatMapM collectAxioms
  return json% {
    statement: $statement, shape: $shape, definitions: $definitions, spellings: $spellings,
    topics: $(if inStatement?.isNone then #[] else if own.isEmpty then core else own),
    axioms: $(axioms.toList.eraseDups.map toString), features: $((← entry id).features), use: $(← Usage.of closed),
    outline: $(if own.isEmpty then "" else outline), types: $(← types.mapM spell),
    joints: $(← Likeness.joints #[closed.getForallBody]), triggers: $(← Likeness.triggers closed),
    premises: $(premises.map Premises.shownName) }

/-- The text in this goal's names, or null if one of the definitions that it `needs` is missing or has changed. -/
def translate (params : Json) (goal : MVarId) : MetaM Json := do
  let near ← beneath (← closedType goal)
  if ← (← field params "needs" : Array Spelling.Definition).anyM (Option.isNone <$> locate near ·) then return ""
  toJson <$> Spelling.translate near (← field params "is_script") (← field params "text") (← field params "spellings")
    (← field params "renames")

def features (_ : Json) (goal : MVarId) : MetaM Json := toJson <$> entry goal

def modules (_ : Json) (_ : MVarId) : MetaM Json := toJson <$> Premises.modules

def moduleTheorems (params : Json) (_ : MVarId) : MetaM Json := do
  toJson <$> Premises.ofModules (← ofExcept (fromJson? params))

/-- The proved theorems of the goal's own file that come before it. -/
def fileTheorems (request : Request) : IO Json := do
  let (goal, document) := (← request.goal, (← request.workspace).document)
  goal.run (← request.limits) fun _ => do
    let names := (← goal.scope.before.state.env.getLocalConstantInfos (skipTheoremSubDecls := true)).map (·.name)
    let proved ← names.filterM fun name => Premises.isPremise name <&&> (·.isEmpty) <$> Audit.sorrySources document.sorrySources name
    toJson <$> (Premises.entries proved |>.run' {})

/-- A text for each of the theorems, or null for one that is not here. -/
private def forTheorems (text : Name → MetaM String) (params : Json) (_ : MVarId) : MetaM Json := do
  let env ← getEnv
  toJson <$> (← ofExcept (fromJson? params) : Array String).mapM fun name =>
    [name.toName, mkPrivateName env name.toName].find? env.contains |>.mapM text

private def statementOf (name : Name) : MetaM String := withLCtx {} {} do
  return (← ppExpr (← getConstInfo name).type).pretty 1000

def methods : List (String × (Request → IO Json)) := [
  ("subject", query subject), ("record", query record), ("translate", query translate), ("features", query features),
  ("joints", query joints),
  ("modules", query modules), ("module_theorems", query moduleTheorems), ("file_theorems", fileTheorems),
  ("spellings", query (forTheorems spell)), ("statements", query (forTheorems statementOf))]

end Swarm.Reuse
