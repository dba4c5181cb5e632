import Swarm.Server.Goal

/-! Has the kernel check what a tactic built, and finds what that rests on. -/

namespace Swarm.Audit
open Lean Meta

structure Support where
  /-- Helper lemmas, which stand in the environment as axioms. -/
  helpers : Array Name := #[]
  /-- Constants of the file and its imports. -/
  constants : Array Name := #[]
  hasSorry := false
  /-- Those, and the constants that were made on the way. -/
  mentioned : NameSet := {}

private def isUnexplainedSorry (e : Expr) : Bool :=
  e.isAppOfArity ``sorryAx 2 && e.appArg!.isConstOf ``Bool.false

private partial def visit (base : Environment) (term : Expr) : StateRefT (Support × NameSet) MetaM Unit := do
  if (term.find? isUnexplainedSorry).isSome then modify fun (support, seen) => ({ support with hasSorry := true }, seen)
  for name in term.getUsedConstants do
    if (← get).2.contains name || name == ``sorryAx then continue
    modify fun (support, seen) => (support, seen.insert name)
    let info ← getConstInfo name
    if base.containsOnBranch name || base.isImportedConst name then
      modify fun (support, seen) => ({ support with constants := support.constants.push name }, seen)
    else if info matches .axiomInfo _ then
      modify fun (support, seen) => ({ support with helpers := support.helpers.push name }, seen)
    else if let some value := info.value? (allowOpaque := true) then visit base value

/-- Checks that `goal` follows from `children`, and leaves the state as it was. -/
def check (scope : Scope) (goal : MVarId) (children : List MVarId) : MetaM Support := withoutModifyingMCtx do
  for child in children do child.admit (synthetic := true)
  let value ← goal.withContext do
    instantiateMVars (← mkLambdaFVars (← getLCtx).getFVars (← instantiateMVars (.mvar goal)) (usedLetOnly := false))
  if value.hasExprMVar then throwError "the proof has parts that are not filled in"
  let value := value.replaceLevel fun level => if level.isMVar then some .zero else none
  let type ← closedType goal
  let levelParams := (collectLevelParams (collectLevelParams {} type) value).params.toList
  let declaration := .thmDecl { name := `_swarm.attempt, levelParams, type, value }
  discard <| ofExceptKernelException <|
    (← getEnv).toKernelEnv.addDecl (debug.skipKernelTC.set (← getOptions) false) declaration (← readThe Core.Context).cancelTk?
  let (_, support, mentioned) ← (visit scope.base value).run ({}, {})
  return { support with mentioned }

/-- The constants at or beneath `name` that hold a `sorry` themselves. An imported one stands for all beneath it. -/
partial def sorrySources (memory : IO.Ref (NameMap NameSet)) (name : Name) : MetaM NameSet := do
  let env ← getEnv
  if (moduleOf? env name).any isCoreModule then return {}
  if let some known := (← memory.get).find? name then return known
  let mut sources : NameSet := {}
  if env.isImportedConst name then
    if (← collectAxioms name).contains ``sorryAx then sources := sources.insert name
  else if let some info := env.find? name then
    -- Only these can hold a `sorry`, and only the others can refer to each other in a circle.
    if let some value := info.value? (allowOpaque := true) then
      for used in info.type.getUsedConstants ++ value.getUsedConstants do
        if used == ``sorryAx then sources := sources.insert name
        else unless info.isUnsafe || info.isPartial do sources := sources ++ (← sorrySources memory used)
  memory.modify (·.insert name sources)
  return sources

end Swarm.Audit
