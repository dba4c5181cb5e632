import Swarm.Judge.Elaborate

/-!
Turns the original's constants into patterns: the same terms with a wildcard for each proof. A well-typed term that
agrees with a pattern elsewhere has a proof of the same proposition at each wildcard, and so has the same meaning.
-/

namespace Swarm.Judge
open Lean Meta

/-- The arguments that only say where in the file a term was written. What `panic!` gives does not depend on them. -/
private def positions (env : Environment) (term : Expr) : List Nat :=
  if (isLabeledSorry? term).isSome then [2]
  else if term.isAppOf ``panicWithPos && env.isImportedConst ``panicWithPos then [3, 4]
  else if term.isAppOf ``panicWithPosWithDecl && env.isImportedConst ``panicWithPosWithDecl then [4, 5]
  else []

/-- Locals keep their real types, since types with wildcards could not be inferred from. -/
private partial def erase (term : Expr) : MonadCacheT ExprStructEq Expr MetaM Expr :=
  checkCache (ExprStructEq.mk term) fun _ => do
    if ← isProof term then return wildcard
    let under (body : Expr) (binder : Expr) := return (← erase (body.instantiate1 binder)).abstract #[binder]
    match term with
    | .app .. =>
      let arguments ← term.getAppArgs.mapM erase
      let arguments := (positions (← getEnv) term).foldl (·.setIfInBounds · wildcard) arguments
      return mkAppN (← erase term.getAppFn) arguments
    | .lam name type body info => return .lam name (← erase type) (← withLocalDecl name info type (under body)) info
    | .forallE name type body info =>
      return .forallE name (← erase type) (← withLocalDecl name info type (under body)) info
    | .letE name type value body _ =>
      return .letE name (← erase type) (← erase value) (← withLetDecl name type value (under body)) false
    | .proj name field value => return .proj name field (← erase value)
    | .mdata _ inner => erase inner
    | _ => return term

private def pattern (constant : Constant Name Expr) : MetaM (Constant Name Expr) := MonadCacheT.run do
  let type ← erase constant.type
  match constant.kind with
  | .inductive _ | .constructor | .recursor => return { constant with type }
  | _ =>
    if ← isProp constant.type then return { constant with type, kind := .theorem, body := #[] }
    return { constant with type, body := ← constant.body.mapM erase }

private abbrev PatternM := StateRefT (Std.HashSet Name × Array (Constant Name Expr)) MetaM

private partial def visit (scope : Scope) (name : Name) : PatternM Unit := do
  let some constant := scope.find? name | return
  if (← get).1.contains (scope.rename name) then return
  let pattern ← pattern constant
  modify fun (seen, patterns) => (seen.insert (scope.rename name), patterns.push (scope.renamed pattern))
  (pattern.uses ++ companions pattern).forM (visit scope)

/-- Patterns for the declarations and for all of the file's constants that their meaning depends on. -/
def Elaborated.patterns (elaborated : Elaborated) : IO (Array (Constant Name Expr)) := do
  let context : Core.Context :=
    { fileName := "", fileMap := default, maxHeartbeats := 0, options := maxRecDepth.set {} 1000000, maxRecDepth := 1000000 }
  let mut state := ({}, #[])
  for scope in #[elaborated.file] ++ elaborated.examples do
    let all := withTransparency .all <| (scope.roots.forM (visit scope ·.name)).run state
    state := (← all.toIO context { env := scope.env }).1.2
  return state.2

end Swarm.Judge
