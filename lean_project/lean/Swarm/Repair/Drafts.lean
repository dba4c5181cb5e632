import Swarm.Repair.Pieces
import Swarm.Repair.Renames
import Swarm.Server.Session

/-! Turns each command whose proofs have errors into drafts that have `sorry`s instead, from narrow to wide. -/

namespace Swarm.Repair
open Lean Elab

private def mostElaborations := 200

private structure Fault where
  start : Nat
  stop : Nat
  text : String
  isUnsolved : Bool

private structure Draft where
  input : Parser.InputContext
  /-- Each applies to the text that the one before it left. -/
  edits : Array Edit
  step : Frontend.Step
  faults : Array Fault
  gaps : Array Gap

private structure Context where
  before : Frontend.Point
  cancel : IO.CancelToken
  elaborations : IO.Ref Nat

private abbrev RepairM := ReaderT Context IO

private def fileEnv : RepairM Environment := return (← read).before.state.env

private def edited (input : Parser.InputContext) (edit : Edit) : Parser.InputContext :=
  Parser.mkInputContext (edit.apply input.fileMap.source) input.fileName

private def moved (edits : Array Edit) (position : Nat) : Nat := edits.foldl (fun at_ edit => edit.moved at_) position

private def elaborate (input : Parser.InputContext) (edits : Array Edit) : RepairM Draft := do
  let { before, cancel, elaborations } ← read
  if ← cancel.isSet then throw (IO.userError "cancelled")
  elaborations.modify (· + 1)
  let (step, command) ← elaborateCommand input before 0 cancel
  let errors := step.messages.toArray.filter fun message => message.severity == .error && !message.data.hasTag (· == `hasSorry)
  let faults ← errors.mapM fun message => do
    let { start, stop, text, .. } ← Frontend.Diagnostic.ofMessage input message
    return { start, stop, text, isUnsolved := message.data.hasTag (· == `Tactic.unsolvedGoals) : Fault }
  return { input, edits, step, faults, gaps := command.gaps }

/-- Where the command stops parsing. Lean may also end it early, and take the rest of its proof for the next command. -/
private def parseFault (input : Parser.InputContext) : RepairM (Option Nat) := do
  let before := (← read).before
  let (stx, parser, messages) := Frontend.parse input before
  if let some message := messages.toList.head? then return (input.fileMap.ofPosition message.pos).byteIdx
  let next := parser.pos.byteIdx
  if columnOf input.fileMap next ≤ columnOf input.fileMap (startOf stx) then return none
  let some message := (Frontend.parse input { before with parser }).2.2.toList.head? | return none
  return if (input.fileMap.ofPosition message.pos).byteIdx ≤ next then some next else none

private partial def parsing (input : Parser.InputContext) (edits : Array Edit) : RepairM (Option Draft) := do
  let some position ← parseFault input | return some (← elaborate input edits)
  if edits.size ≥ mostElaborations then return none
  for cut in unparsedCuts (← fileEnv) input (Frontend.parse input (← read).before).1 position do
    let next := edited input cut.toEdit
    let following := tokenAfter (← fileEnv) next (cut.moved cut.stop)
    if (← parseFault next).all (· > following) then return ← parsing next (edits.push cut.toEdit)
  return none

/-- The draft with the cut made, if it gets rid of `target`, brings no error up to its reach, and cuts out no data. -/
private def tryCut (draft : Draft) (cut : Cut) (target : Option Nat) : RepairM (Option Draft) := do
  if slice draft.input.fileMap.source cut.start cut.stop == cut.text then return none
  if (← (← read).elaborations.get) ≥ mostElaborations then return none
  let input := edited draft.input cut.toEdit
  if (← parseFault input).isSome then return none
  let next ← elaborate input (draft.edits.push cut.toEdit)
  let isKnown (fault : Fault) := fault.start < cut.start && fault.start != target && draft.faults.any (·.start == fault.start)
  let made := next.gaps.filter fun gap => cut.start ≤ gap.start && gap.start < cut.moved cut.stop
  let isProof := made.all (·.obstacle.isNone) && made.isEmpty != cut.text.endsWith "sorry"
  return if isProof && next.faults.all fun fault => fault.start ≥ cut.moved cut.reach || isKnown fault then some next else none

private def quotedNames (faults : Array Fault) : List String :=
  let quoted := faults.toList.flatMap fun fault => (fault.text.splitOn "`").zipIdx.filter (·.2 % 2 == 1) |>.map (·.1)
  (quoted.filter fun word => !word.isEmpty && word.all isIdRest).eraseDups.take 6

/-- The draft with another theorem for a name that means nothing, if its block then has no error. -/
private def renamed (draft : Draft) (fault : Fault) (path : List Syntax) : RepairM (Option Draft) := do
  let some name := path.head?.filter fun node => node.isIdent && fault.text.startsWith "Unknown" | return none
  let scope := (path.find? (·.isOfKind ``Parser.Term.byTactic)).getD name
  let block := (path.find? (·.isOfKind ``Parser.Tactic.tacticSeq)).getD name
  let guesses := similarTheorems (← fileEnv) (← read).before.state.scopes.head!.currNamespace name.getId
  guesses.findSomeM? fun guess => do
    let cut : Cut := { start := startOf name, stop := stopOf name, text := toString guess, reach := stopOf block }
    let isLeftOpen (fault : Fault) := fault.isUnsolved && startOf scope ≤ fault.start && fault.start < cut.start
    return (← tryCut draft cut fault.start).filter (!·.faults.any isLeftOpen)

private def valuePath (path : List Syntax) : List Syntax :=
  path.getLast?.elim [] fun value => if value.isOfKind ``Parser.Command.declValSimple then [value[1], value] else [value]

/-- Cuts out the smallest piece that helps, error by error. Goals left unsolved come last, the innermost first. -/
private partial def narrow (draft : Draft) : RepairM (Option Draft) := do
  let faults := draft.faults.qsort (·.start < ·.start)
  let some fault := faults.find? (!·.isUnsolved) <|> faults.back? | return some draft
  let path := pathTo draft.step.stx fault.start fault.stop
  -- Time-outs, the kernel's errors and a failed termination check are reported at the declaration's name.
  let last := stopOf draft.step.stx - 1
  let path := if path.isEmpty then valuePath (pathTo draft.step.stx last last) else path
  if let some next ← renamed draft fault path then return ← narrow next
  for cut in cuts (← fileEnv) draft.input.fileMap path fault.isUnsolved (quotedNames faults) do
    if let some next ← tryCut draft cut fault.start then return ← narrow next
  return none

/-- At each place where `draft` was cut, makes the first of `options` that leaves no error. Says if all had one. -/
private def widen (draft : Draft) (options : List Syntax → List Cut) : RepairM (Draft × Bool) := do
  (← read).elaborations.set 0
  let mut (wide, isComplete) := (draft, true)
  for (edit, index) in draft.edits.zipIdx do
    let last := edit.start + edit.text.utf8ByteSize - 1
    let site := moved (wide.edits.extract (index + 1)) (if edit.text.isEmpty then edit.start else last)
    let text := wide.input.fileMap.source
    let path := pathTo wide.step.stx site site
    let current := wide
    let made ← (options path).findSomeM? fun cut => do
      let isBlank := current.gaps.any fun gap => gap.stop == cut.stop && gap.obstacle.isNone
      if isBlank && slice text cut.start cut.stop == cut.text then return some current
      return (← tryCut current cut none).filter (·.faults.isEmpty)
    wide := made.getD wide
    isComplete := isComplete && made.isSome
  return (wide, isComplete)

private def drafts (input : Parser.InputContext) : RepairM (Array Draft) := do
  let env ← fileEnv
  let some parsed ← parsing input #[] | return #[]
  let some piece ← narrow parsed | return #[]
  let outermostFirst (path : List Syntax) := (blanks env path).mergeSort fun a b => a.stop - a.start ≥ b.stop - b.start
  -- A cut that no `sorry` for a proof can cover was made in data.
  let (whole, true) ← widen piece outermostFirst | return #[]
  let isWider (cut : Cut) := cut.stop - cut.start > "all_goals sorry".length || !piece.gaps.any (·.stop == cut.stop)
  let (block, _) ← widen piece fun path => (blocks env path).filter isWider
  return #[piece, block, whole].foldl (init := #[]) fun kept draft =>
    if kept.any (·.input.fileMap.source == draft.input.fileMap.source) then kept else kept.push draft

/-- Each command is elaborated after the narrowest drafts of those before it, so that one error does not cause others. -/
def broken (request : Request) : IO Json := do
  let { input, commands, .. } := (← request.workspace).document
  let some first := commands.find? (·.hasErrors) | return .arr #[]
  let mut point := first.before
  let mut found := #[]
  repeat
    let context : Context := { before := point, cancel := request.cancel, elaborations := ← IO.mkRef 0 }
    let original ← elaborate input #[] context
    let { stx, next, .. } := original.step
    let name := declaredName point stx
    point := next
    let isDeclaration := (stx.find? (·.isOfKind ``Parser.Command.declaration)).isSome || (stx.find? (·.isOfKind ``Parser.Command.declId)).isSome
    let place := (← parseFault input context) <|> original.faults[0]?.map (·.start)
    if let (some place, true) := (place, isDeclaration) then
      let made ← drafts input context
      let mut stop := stopOf stx
      if let some draft := made[0]? then
        let back (position : Nat) := position + input.fileMap.source.utf8ByteSize - draft.input.fileMap.source.utf8ByteSize
        stop := back (stopOf draft.step.stx)
        point := { draft.step.next with parser.pos := ⟨back draft.step.next.parser.pos.byteIdx⟩ }
      found := found.push (json% { name: $name, start: $(startOf stx), stop: $stop, fault: $place, drafts: $(made.map (·.edits)) })
    if original.step.isLast then break
  return .arr found

end Swarm.Repair
