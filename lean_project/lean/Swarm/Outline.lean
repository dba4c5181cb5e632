import Swarm.Channel
import Swarm.Frontend
import Swarm.Traces

/-! A program that elaborates one text and describes each of its commands. Exports and datasets are cut along these. -/

namespace Swarm.Outline
open Lean Elab

structure Request where
  setup : String
  text : String
  /-- Otherwise the commands come without their tactics. -/
  trace : Bool
  deriving FromJson

structure Command where
  start : Nat
  stop : Nat
  /-- The theorem's full name, when the command declares one. -/
  theoremName : Option String
  /-- The range of a theorem's proof, from its `:=` or first `|`. -/
  proof : Option (Nat × Nat)
  errors : Array String
  hasSorry : Bool
  /-- What would close the namespaces and sections that are open after the command. -/
  closing : String
  tactics : Array Traces.Tactic
  deriving ToJson

structure Reply where
  imports : Array String := #[]
  importErrors : Array String := #[]
  commands : Array Command := #[]
  deriving ToJson

private def errors (log : MessageLog) : IO (Array String) :=
  log.toArray.filter (·.severity == .error) |>.mapM (·.data.toString)

/-- The constant that the declaration's name stands for, as the elaborator recorded it. -/
private def declared? (step : Frontend.Step) : Option Name := do
  let position ← (← step.stx.find? (·.isOfKind ``Parser.Command.declId)).getPos?
  let binder ← step.trees.findSome? <| InfoTree.findInfo? fun
    | .ofTermInfo info => info.isBinder && info.expr.isConst && info.stx.getPos? == position
    | _ => false
  let .ofTermInfo info := binder | none
  info.expr.constName?

private def describe (step : Frontend.Step) (trace : Bool) : IO Command := do
  let span (stx : Syntax) := stx.getRange?.map fun range => (range.start.byteIdx, range.stop.byteIdx)
  let (start, stop) := (span step.stx).getD (0, 0)
  let name? := (declared? step).filter (wasOriginallyTheorem step.next.state.env)
  let proofKinds := [``Parser.Command.declValSimple, ``Parser.Command.declValEqns, ``Parser.Command.whereStructInst]
  let scopes := step.next.state.scopes.dropLast
  return {
    start, stop
    theoremName := name?.map (toString ∘ privateToUserName)
    proof := name? *> step.stx.find? (proofKinds.contains ·.getKind) >>= span
    errors := ← errors step.messages
    hasSorry := step.messages.toArray.any (·.data.hasTag (· == `hasSorry))
    closing := String.join <| scopes.map fun scope =>
      if scope.header.isEmpty then "end\n" else s!"end {Name.mkSimple scope.header}\n"
    tactics := ← if trace && name?.isSome then Traces.ofCommand step.stx step.trees else pure #[] }

def outline (request : Request) : IO Reply := do
  let setup : ModuleSetup ← IO.ofExcept (Json.parse request.setup >>= fromJson?)
  let input := Parser.mkInputContext request.text "outline"
  let mut point ← match ← Frontend.loadHeader setup input with
    | .ok point => pure point
    | .error log => return { importErrors := ← errors log }
  let imports := point.state.env.imports.map (toString ·.module) |>.filter (· != "Init")
  let mut commands := #[]
  repeat
    let step ← Frontend.step input point { infoTrees := true }
    if step.isLast then break
    commands := commands.push (← describe step request.trace)
    point := step.next
  return { imports, commands }

end Swarm.Outline

def main : IO Unit := do
  let channel ← Swarm.Channel.open
  let some request ← channel.receive | return
  channel.send (Lean.toJson (← Swarm.Outline.outline (← IO.ofExcept (Lean.fromJson? request))))
