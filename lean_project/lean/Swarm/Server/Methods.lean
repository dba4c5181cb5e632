import Swarm.Server.Session
import Swarm.Server.Vocabulary
import Swarm.Identity
import Swarm.Judge.Export

/-! The requests that make and use saved goals. -/

namespace Swarm.Methods
open Lean Elab Meta

/-- Says what a goal offers to an adapter's steps. -/
abbrev Describe := Document → Scope → Survey → MetaM Offer

private def offerFields (offer : Offer) : List (String × Json) :=
  let choices := offer.choices.map fun choice => json% {
    kind: $(choice.kind), penalty: $(choice.penalty), slots: $(Json.mkObj (choice.slots.map fun (k, v) => (k, .str v))) }
  [("traits", toJson offer.traits), ("choices", toJson choices),
   ("lists", Json.mkObj (offer.lists.toList.map fun (name, items) => (name, toJson items)))]

/-- Saves the goal and tells the client about it. `whole` adds its closed statement and key. -/
private def publish (describe : Describe) (workspace : Workspace) (limits : Limits) (id : String) (named : NamedGoal)
    (whole := false) : IO Json := do
  workspace.goals.modify (·.insert id named.goal)
  named.goal.run { limits with heartbeats := 200000 } fun goal => do
    let closed ← closedType goal
    let mut fields := [
      ("id", toJson id), ("text", toJson ((← ppGoal goal).pretty 100)), ("digest", toJson closed.hash.toNat),
      ("names", toJson (named.names.map toString)), ("locals", toJson ((← visibleLocals).map (toString ·.userName))),
      ("tag", toJson (match named.tag.eraseMacroScopes with | .str _ last => toString (Name.mkSimple last) | _ => ""))]
    if whole then
      fields := ("statement", toJson (← printStatement named.goal.scope closed)) :: ("key", toJson (← Identity.key closed)) :: fields
    return Json.mkObj (fields ++ offerFields (← describe workspace.document named.goal.scope (← Survey.of goal)))

private def publishGap (describe : Describe) (workspace : Workspace) (limits : Limits) (id : String) (gap : Gap)
    (whole := false) : IO Json := do
  let goals ← gap.goals.mapIdxM fun index goal => publish describe workspace limits s!"{id}.{index}" goal whole
  let owner := (gap.owner.map privateToUserName).filter (!·.isInternalDetail)
  return json% {
    start: $(gap.start), stop: $(gap.stop), form: $(gap.form), goals: $goals, obstacle: $(gap.obstacle), owner: $(owner.map toString) }

def «open» (describe : Describe) (request : Request) : IO Json := do
  let input := Parser.mkInputContext (← request.get "text") (← request.get "path")
  let setup ← request.get "setup"
  match ← request.session.imported.atomically (Frontend.sharedHeader setup input) with
  | none => return json% { status: "other imports" }
  | some (.error messages) => return json% { status: "bad header", messages: $(← Frontend.diagnostics input messages) }
  | some (.ok first) =>
    let (document, progress) ← Document.elaborate input first request.cancel
    let workspace := { document, progress := ← IO.mkRef progress, goals := ← IO.mkRef {}, helpers := ← IO.mkRef {} }
    let limits ← request.limits
    let commands ← document.commands.mapM fun command => do
      let gaps ← command.gaps.mapM fun gap => do
        let (gap, cleared) ← gap.withoutSpareHypotheses command
        let (gap, recursion) ← gap.withRecursion command <|> pure (gap, #[])
        let published ← publishGap describe workspace limits s!"h{gap.start}" gap (whole := true)
        return published.mergeObj (json% { cleared: $cleared, recursion: $recursion })
      return json% {
        after: $(command.after), start: $(command.start), stop: $(command.stop), name: $(command.name), gaps: $gaps,
        "namespace": $(command.before.state.scopes.head!.currNamespace.components.map toString),
        hides_sorry: $(command.hidesSorry), has_errors: $(command.hasErrors), parses: $(command.parses) }
    request.session.workspaces.modify (·.insert (← request.get "document") workspace)
    return json% { status: "open", commands: $commands, messages: $(document.messages) }

def close (request : Request) : IO Json := do
  let id : Nat ← request.get "document"
  request.session.workspaces.modify (·.erase id)
  return .null

def forget (request : Request) : IO Json := do
  let ids : Array String ← request.get "goals"
  (← request.workspace).goals.modify fun goals => ids.foldl (·.erase ·) goals
  return .null

def run (describe : Describe) (request : Request) : IO Json := do
  let (workspace, goal, limits) := (← request.workspace, ← request.goal, ← request.limits)
  let text : String ← request.get "tactic"
  let save : String ← request.get "save"
  let explain : Bool ← request.get "explain"
  let mustClose : Bool ← request.get "closes"
  let describe : Describe := if (← request.get "offers" : Bool) then describe else fun _ _ _ => pure {}
  let saved ← workspace.helpers.get
  let helpers := (← request.get "helpers" : Array (String × String)).filterMap fun (name, id) => saved[id]?.map (name, ·)
  let started ← IO.getNumHeartbeats
  let (outcome, leans) ← goal.run limits (source := text) fun id => do
    let outcome ← attempt goal.scope id text helpers (recover := explain) mustClose
    let .progress progress := outcome | return (outcome, #[])
    return (outcome, ← withCurrHeartbeats (workspace.document.leans id progress.constants))
  let heartbeats := ((← IO.getNumHeartbeats) - started) / 1000
  match outcome with
  | .timeout => return json% { outcome: "timeout", heartbeats: $heartbeats }
  | .failure error =>
    return json% { outcome: "failed", heartbeats: $heartbeats, error: $(← if explain then error.toString else pure "") }
  | .progress progress =>
    let goals ← progress.goals.mapIdxM fun index child => publish describe workspace limits s!"{save}.{index}" child
    let gaps ← progress.gaps.mapIdxM fun index gap => publishGap describe workspace limits s!"{save}.g{index}" gap
    return json% {
      outcome: $(if goals.isEmpty && gaps.isEmpty then "closed" else "split"), heartbeats: $heartbeats, goals: $goals,
      gaps: $gaps, cited: $(progress.cited), used: $(progress.used), idle: $(progress.idle), leans: $leans,
      constants: $(progress.constants.map (·.toString)) }

def state (describe : Describe) (request : Request) : IO Json := do
  let (workspace, near, limits) := (← request.workspace, ← request.goal, ← request.limits)
  let save : String ← request.get "save"
  let stated ← try
      stateHelper workspace.document near.scope s!"swarm_{save}" (← request.get "name") (← request.get "statement") request.cancel
    catch error => return json% { error: $(toString error) }
  workspace.helpers.modify (·.insert save stated.helper)
  return json% {
    name: $(stated.name), signature: $(stated.signature), preamble: $(stated.preamble),
    goal: $(← publish describe workspace limits save stated.goal (whole := true)) }

def define (request : Request) : IO Json := do
  let (workspace, near) := (← request.workspace, ← request.goal)
  return toJson (← defineHelper workspace.document near.scope (← request.get "params") request.cancel)

def negate (describe : Describe) (request : Request) : IO Json := do
  let (goal, limits) := (← request.goal, ← request.limits)
  let negation ← goal.run limits fun _ => Swarm.negate goal
  publish describe (← request.workspace) limits (← request.get "save") { goal := negation, names := #[] }

/-- Elaborates text in place of the command that the goal is in. -/
def elaborate (request : Request) : IO Json := do
  let started ← IO.getNumHeartbeats
  let messages ← elaborateAt (← request.goal).scope.before (← request.get "text") request.cancel
  return json% { messages: $messages, heartbeats: $(((← IO.getNumHeartbeats) - started) / 1000) }

/-- A solution's constants, for the verdict. `null` if its imports are not the document's. -/
def «export» (request : Request) : IO Json := do
  let (workspace, setup) := (← request.workspace, ← request.get "setup")
  let input := Parser.mkInputContext (← request.get "text") workspace.document.input.fileName
  let some (.ok start) ← request.session.imported.atomically (Frontend.sharedHeader setup input) | return .null
  let (earlier, parallel) := (← workspace.progress.get, ← request.get "parallel")
  -- The judge gives every constant to the kernel, so this need not, unless the text may count on the kernel's refusal.
  let skipsKernel := !input.fileMap.source.contains "kernel" && earlier.commands.all (·.command.error?.isNone)
  let progress ← earlier.resume input start (linters := true) request.cancel fun point =>
    (point.with Elab.async parallel).with debug.skipKernelTC skipsKernel
  workspace.progress.set progress
  let file := progress.elaborated start.state.env
  file.reply setup input file.constants

/-- Which of these tactics the goal's file can use. -/
def knownTactics (params : Json) (_ : MVarId) : MetaM Json := do
  let env ← getEnv
  let some tactics := Parser.getParserCategory? env `tactic | return .arr #[]
  let names : Array String ← ofExcept (fromJson? params)
  return toJson (names.filter fun name => tactics.tables.leadingTable.contains (.mkSimple name))

end Swarm.Methods
