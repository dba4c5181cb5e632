import Swarm.Server.Reading

/-! Cuts the steps that fail out of a script, so that the rest of it can be kept. -/

namespace Swarm.Mend
open Lean Elab Meta

private structure Cut where
  start : String.Pos.Raw
  stop : String.Pos.Raw
  text : String

private def steps? (stx : Syntax) : Option (Array Syntax) :=
  if stx.isOfKind ``Parser.Tactic.tacticSeq1Indented then stx[0].getSepArgs.filter (·.getPos?.isSome) else none

/-- The steps of the innermost block around `position`, from the one that holds it. -/
private partial def stepsFrom (position : String.Pos.Raw) (stx : Syntax) : Option (Array Syntax) :=
  let holds (stx : Syntax) := stx.getRange?.any (·.contains position (includeStop := false))
  if !holds stx then none else stx.getArgs.findSome? (stepsFrom position) <|> do
    let steps ← steps? stx
    steps.extract (← steps.findIdx? holds)

/-- The first block that starts at or after `position`. -/
private partial def blockAfter (position : String.Pos.Raw) (stx : Syntax) : Option (Array Syntax) :=
  if stx.getPos?.any (· ≥ position) && (steps? stx).isSome then steps? stx else stx.getArgs.findSome? (blockAfter position)

private def cutFor (text : FileMap) (script : Syntax) (error : Message) (message : String) : Option Cut := do
  let position := text.ofPosition error.pos
  let steps ← stepsFrom position script
  if error.data.hasTag (· == `Tactic.unsolvedGoals) then
    if let some block := steps[0]?.bind (blockAfter position) then
      let stop ← block.back?.bind (·.getTailPos?)
      let column := (text.toPosition (← block[0]?.bind (·.getPos?))).column
      return { start := stop, stop, text := "\n".pushn ' ' column ++ "all_goals sorry" }
  let (step, stop) := (← steps[0]?, ← steps.back?.bind (·.getTailPos?))
  let holds (stx : Syntax) := stx.getRange?.any (·.contains position)
  if let some claim := (step.find? (·.isOfKind ``Parser.Term.letIdDecl)).filter fun it => !it[2].isNone && holds it[4] then
    return { start := ← claim[4].getPos?, stop := ← claim[4].getTailPos?, text := "sorry" }
  if step.isOfKind ``Parser.Tactic.«tactic_<;>_» && holds step[2] then
    let column := (text.toPosition (← step.getPos?)).column
    let rest := if step.getPos? == script.getPos? then "" else "\n".pushn ' ' column ++ "all_goals sorry"
    return { start := ← step[2].getPos?, stop, text := s!"try ({Reading.source text step[2]}){rest}" }
  return { start := ← step.getPos?, stop, text := if message.startsWith "No goals" then "done" else "sorry" }

private def apply (text : String) (cuts : Array Cut) : String := Id.run do
  let mut (result, done) := ("", (0 : String.Pos.Raw))
  for cut in cuts.qsort (·.start < ·.start) do
    if cut.start > done || (result.isEmpty && done == 0) then
      result := result ++ String.Pos.Raw.extract text done cut.start ++ cut.text
      done := cut.stop
  return result ++ String.Pos.Raw.extract text done text.rawEndPos

/-- Runs a script that fails. Gives each error with its line, and the script with `sorry` from each failing step on. -/
def mend (request : Request) : IO Json := do
  let (workspace, goal) := (← request.workspace, ← request.goal)
  let (text, named) : String × Array (String × String) ← request.get "params"
  let saved ← workspace.helpers.get
  let helpers := named.filterMap fun (name, id) => saved[id]?.map (name, ·)
  goal.run (← request.limits) (source := text) fun id => do
    let .ok script := Guard.parse (← getEnv) (← getOptions) Parser.Tactic.tacticSeq.fn text | return json% {}
    discard <| attempt goal.scope id text helpers (recover := true) (mustClose := false)
    let errors := (← Core.getMessageLog).toArray.filter (·.severity == .error)
    let shown ← errors.mapM fun error => return json% {
      line: $(((text.splitOn "\n").getD (error.pos.line - 1) "").trimAscii.copy), message: $(← error.data.toString) }
    let cuts ← errors.filterMapM fun error => return cutFor text.toFileMap script error (← error.data.toString)
    return json% { errors: $shown, script: $(apply text cuts) }

end Swarm.Mend
