import Swarm.Channel
import Swarm.Server.Mend
import Swarm.Server.Methods
import Swarm.Server.Threads
import Swarm.Contents
import Swarm.Loop
import Swarm.Reuse
import Swarm.Smt
import Swarm.Export.Render
import Swarm.Offer.Arithmetic
import Swarm.Offer.Definitions
import Swarm.Offer.Induction
import Swarm.Offer.Library
import Swarm.Offer.Logic
import Swarm.Offer.Nested
import Swarm.Offer.Programs
import Swarm.Offer.Rules
import Swarm.Repair.Drafts

/-!
The warm server. A request is `{id, method, params}` and runs on a thread of its own; its reply is `{id, result}` or
`{id, error}`. `{cancel: id}` asks a request to stop.
-/

open Lean Swarm

def describe : Methods.Describe := fun document scope survey => do
  let isUnproved name := return !(← Audit.sorrySources document.sorrySources name).isEmpty
  let parts := #[
    Offer.logic,
    Offer.definitions,
    Offer.induction,
    Offer.nested,
    Offer.arithmetic,
    Offer.hugePowers,
    Offer.programs,
    Offer.library,
    Offer.rules,
    Offer.theorems document.theorems scope.before.state.env isUnproved]
  -- A goal too odd for one part is still worth the others.
  parts.foldlM (init := {}) fun offer part => tryCatchRuntimeEx (return offer ++ (← part survey)) fun _ => pure offer

def methods : List (String × (Request → IO Json)) := Reuse.methods ++ [
  ("open", Methods.open describe),
  ("close", Methods.close),
  ("forget", Methods.forget),
  ("run", Methods.run describe),
  ("state", Methods.state describe),
  ("define", Methods.define),
  ("negate", Methods.negate describe),
  ("smt_problem", query Smt.problem),
  ("loop_probe", query Loop.probe),
  ("loop_invariant", Loop.invariant),
  ("missing_measures", query Contents.missing),
  ("contents_probe", query Contents.probe),
  ("contents_laws", Contents.laws),
  ("elaborate", Methods.elaborate),
  ("export", Methods.export),
  ("export_goal", query (Export.exportGoal · ·)),
  ("render_statements", query Export.renderStatements),
  ("read", query Reading.read),
  ("rename", query Reading.rename),
  ("explain", query Reading.explain),
  ("signature", query Reading.signature),
  ("mend", Mend.mend),
  ("broken", Repair.broken),
  ("known_tactics", query Methods.knownTactics)]

def answer (name : String) (request : Request) : BaseIO (String × Json) := do
  let some method := List.lookup name methods | return ("error", .str s!"there is no method {name}")
  match ← (method request).toBaseIO with
  | .ok result => return ("result", result)
  | .error error => return ("error", .str (toString error))

def main : IO Unit := do
  let channel ← Channel.open
  let session : Session := { imported := ← Std.Mutex.new none, workspaces := ← IO.mkRef {} }
  let running ← IO.mkRef ({} : Std.HashMap Nat IO.CancelToken)
  let threads ← Threads.new
  while let some message ← channel.receive do
    if let .ok (id : Nat) := message.getObjValAs? Nat "cancel" then
      (← running.get)[id]?.forM (·.set)
      continue
    let id ← IO.ofExcept (message.getObjValAs? Nat "id")
    let name ← IO.ofExcept (message.getObjValAs? String "method")
    let cancel ← IO.CancelToken.new
    running.modify (·.insert id cancel)
    threads.run do
      let reply ← answer name { session, params := message.getObjValD "params", cancel }
      running.modify (·.erase id)
      channel.send (Json.mkObj [("id", toJson id), reply])
  IO.Process.exit 0
