import Swarm.Server.Definition
import Swarm.Server.Statement
import Std.Sync.Mutex

/-! What the server remembers between requests. The client chooses every id. -/

namespace Swarm
open Lean

/-- An open document with the goals and helpers that were saved in it. -/
structure Workspace where
  document : Document
  /-- Of the document, or of the solution that was exported last. -/
  progress : IO.Ref Judge.Progress
  goals : IO.Ref (Std.HashMap String Goal)
  helpers : IO.Ref (Std.HashMap String Helper)

structure Session where
  imported : Std.Mutex Frontend.Imported
  workspaces : IO.Ref (Std.HashMap Nat Workspace)

structure Request where
  session : Session
  params : Json
  cancel : IO.CancelToken

def Request.get [FromJson α] (request : Request) (field : String) : IO α :=
  IO.ofExcept (request.params.getObjValAs? α field)

def Request.workspace (request : Request) : IO Workspace := do
  let some workspace := (← request.session.workspaces.get)[(← request.get "document" : Nat)]?
    | throw (IO.userError "the document is not open")
  return workspace

def Workspace.goal (workspace : Workspace) (id : String) : IO Goal := do
  let some goal := (← workspace.goals.get)[id]? | throw (IO.userError "the goal is not saved")
  return goal

/-- With the helper definitions that the request names. The goal keeps them, since they are slow to elaborate. -/
def Request.goal (request : Request) : IO Goal := do
  let (workspace, id) := (← request.workspace, ← request.get "goal")
  let mut goal ← workspace.goal id
  for definition in (← request.get "definitions" : Option (Array HelperDefinition)).getD #[] do
    goal ← goal.withDefinition (← workspace.goal definition.home).scope definition request.cancel
    workspace.goals.modify (·.insert id goal)
  return goal

def Request.limits (request : Request) : IO Limits :=
  return { heartbeats := (← request.get "heartbeats" : Option Nat).getD 200000, cancel? := request.cancel }

/-- A method that asks something about a saved goal. -/
def query (ask : Json → MVarId → MetaM Json) (request : Request) : IO Json := do
  (← request.goal).run (← request.limits) (ask (request.params.getObjValD "params"))

end Swarm
