import Swarm.Server.Attempt
import Swarm.Judge.Elaborate

/-! A file, elaborated once, with the state before each command that has a hole. -/

namespace Swarm
open Lean Elab Meta

structure Command where
  before : Frontend.Point
  /-- Where the command before it ends. -/
  after : Nat
  start : Nat
  stop : Nat
  name : String
  gaps : Array Gap
  /-- It has a `sorry` that is not written in it. -/
  hidesSorry : Bool
  hasErrors : Bool
  parses : Bool
  stx : Syntax
  /-- With its declarations. -/
  env : Environment

structure Document where
  input : Parser.InputContext
  /-- Only those with a `sorry` or an error. -/
  commands : Array Command
  messages : Array Frontend.Diagnostic
  env : Environment
  /-- For each of the user's constants, the theorems of the file whose statements mention it, in order. -/
  theorems : NameMap (Array Name)
  sorrySources : IO.Ref (NameMap NameSet)

def declaredName (before : Frontend.Point) (stx : Syntax) : String :=
  match stx.find? (·.isOfKind ``Parser.Command.declId) with
  | some id => toString (before.state.scopes.head!.currNamespace ++ id[0].getId)
  | none => if (stx.find? (·.isOfKind ``Parser.Command.instance)).isSome then "instance" else "example"

/-- Elaborates the command at `before`, with info trees only if they will be read. -/
def elaborateCommand (input : Parser.InputContext) (before : Frontend.Point) (after : Nat) (cancel? : Option IO.CancelToken) :
    IO (Frontend.Step × Command) := do
  let (stx, _, parseMessages) := Frontend.parse input before
  let hasSorry := (stx.find? isSorry).isSome
  let step ← Frontend.step input before { infoTrees := hasSorry || Judge.mayHoldExample stx, cancel? }
  let gaps ← if hasSorry then findGaps before input.fileMap step.stx step.trees else pure #[]
  let range := stx.getRange?.getD ⟨before.parser.pos, before.parser.pos⟩
  return (step, {
    before, after, start := range.start.byteIdx, stop := range.stop.byteIdx, name := declaredName before stx, gaps, stx
    hidesSorry := gaps.isEmpty && step.messages.toList.any (·.data.hasTag (· == `hasSorry))
    hasErrors := step.messages.hasErrors, parses := !parseMessages.hasErrors, env := step.next.state.env })

private def indexTheorems (env : Environment) : IO (NameMap (Array Name)) := do
  let mut index : NameMap (Array Name) := {}
  for constant in ← env.getLocalConstantInfos (skipTheoremSubDecls := true) do
    let isWritten := (declRangeExt.find? (level := .server) env constant.name).isSome
    if constant.kind == .thm && isWritten && !env.isProjectionFn constant.name then
      let subjects := constant.toConstantVal.type.getUsedConstants.filter (isOwn env)
      for subject in if subjects.isEmpty then #[.anonymous] else subjects do
        let earlier := index.getD subject #[]
        index := (index.erase subject).insert subject (earlier.push constant.name)
  return index

def Document.elaborate (input : Parser.InputContext) (first : Frontend.Point) (cancel? : Option IO.CancelToken) :
    IO (Document × Judge.Progress) := do
  let mut point := first
  let mut after := first.parser.pos.byteIdx
  let mut commands := #[]
  let mut messages := #[]
  let mut done := #[]
  repeat
    let (step, command) ← elaborateCommand input point after cancel?
    Frontend.stopIfCancelled cancel?
    done := done.push (← Judge.Done.of input point step)
    messages := messages ++ (← Frontend.diagnostics input step.messages)
    if !command.gaps.isEmpty || command.hidesSorry || command.hasErrors then commands := commands.push command
    point := step.next
    after := command.stop
    if step.isLast then break
  let env := point.state.env
  let document := { input, commands, messages, env, theorems := ← indexTheorems env, sorrySources := ← IO.mkRef {} }
  return (document, { text := input.fileMap.source, commands := done })

/-- Elaborates other text at a point, with the linters, as the file would. -/
def elaborateAt (before : Frontend.Point) (text : String) (cancel? : Option IO.CancelToken) :
    IO (Array Frontend.Diagnostic) := do
  let input := Parser.mkInputContext text "<fill>"
  let mut point := { before with parser := {} }
  let mut messages := #[]
  repeat
    if Parser.isTerminalCommand (Frontend.parse input point).1 && input.atEnd point.parser.pos then break
    let step ← Frontend.step input point { linters := true, cancel? }
    messages := messages ++ (← Frontend.diagnostics input step.messages)
    point := step.next
    if step.isLast then break
  return messages

/--
The starts of the commands whose `sorry`s the constants rest on, beyond those that the goal itself mentions. A `sorry`
in an import gives `none`.
-/
def Document.leans (document : Document) (goal : MVarId) (constants : Array Name) : MetaM (Array (Option Nat)) := do
  let sources (names : Array Name) : MetaM NameSet :=
    names.foldlM (init := {}) fun all name => return all ++ (← Audit.sorrySources document.sorrySources name)
  let leaned ← sources constants
  if leaned.isEmpty then return #[]
  let unavoidable ← sources (← closedType goal).getUsedConstants
  let env ← getEnv
  let starts := leaned.toList.filter (!unavoidable.contains ·) |>.map fun name =>
    if env.isImportedConst name then none else (document.commands.find? (·.env.containsOnBranch name)).map (·.start)
  return starts.eraseDups.toArray

end Swarm
