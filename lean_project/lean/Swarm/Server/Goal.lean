import Swarm.Frontend
import Swarm.Server.SideConditions

/-! A saved goal: all that is needed to run tactics on it, any number of times and from any thread. -/

namespace Swarm
open Lean Elab Meta

/-- Where in a file a goal lives. -/
structure Scope where
  /-- Before the enclosing command, which is where helper lemmas go. -/
  before : Frontend.Point
  options : Options
  currNamespace : Name
  openDecls : List OpenDecl
  /-- What existed before any candidate ran. -/
  base : Environment

structure Goal where
  scope : Scope
  core : Core.State
  mctx : MetavarContext
  id : MVarId

structure Limits where
  /-- In thousands, like `maxHeartbeats`. -/
  heartbeats : Nat := 200000
  cancel? : Option IO.CancelToken := none

def Scope.run (scope : Scope) (core : Core.State) (mctx : MetavarContext) (limits : Limits) (action : MetaM α)
    (source := "") : IO α := do
  let options := maxHeartbeats.set scope.options limits.heartbeats |>.setBool `linter.all false
    |>.setBool `linter.unusedSimpArgs false |>.setBool searchingOption true |> (Elab.async.set · false)
  let context : Core.Context := {
    fileName := "<attempt>", fileMap := source.toFileMap, options, quotContext := `_swarm
    currNamespace := scope.currNamespace, openDecls := scope.openDecls, maxRecDepth := maxRecDepth.get options
    initHeartbeats := ← IO.getNumHeartbeats, cancelTk? := limits.cancel? }
  match ← (action.run' {} { mctx } |>.run' context core).toBaseIO with
  | .ok result => return result
  | .error error =>
    throw <| IO.userError <| ← if error.isInterrupt then pure "cancelled" else error.toMessageData.toString

def Goal.run (goal : Goal) (limits : Limits) (action : MVarId → MetaM α) (source := "") : IO α :=
  goal.scope.run goal.core goal.mctx limits (goal.id.withContext (action goal.id)) source

def Goal.save (scope : Scope) (id : MVarId) : MetaM Goal := do
  let core ← getThe Core.State
  return { scope, id, mctx := ← getMCtx, core := { core with messages := {}, infoState := {}, snapshotTasks := #[], cache := {} } }

/-- The hypotheses and variables that the user sees. -/
def visibleLocals : MetaM (Array LocalDecl) :=
  return (← getLCtx).foldl (init := #[]) fun locals decl => if decl.isImplementationDetail then locals else locals.push decl

/-- The goal as one statement with no free variables. -/
def closedType (goal : MVarId) : MetaM Expr := goal.withContext do
  instantiateMVars (← mkForallFVars (← getLCtx).getFVars (← goal.getType) (usedLetOnly := false))

def isCoreModule (name : Name) : Bool :=
  [`Init, `Std, `Lean, `Lake].contains name.getRoot

def moduleOf? (env : Environment) (name : Name) : Option Name :=
  env.getModuleIdxFor? name |>.bind fun index => env.header.modules[index.toNat]?.map (·.module)

/-- Declared in this file, or in another file of its library. -/
def isOwn (env : Environment) (name : Name) : Bool :=
  (moduleOf? env name).all fun source => source.getRoot == env.mainModule.getRoot

end Swarm
