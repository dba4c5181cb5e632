import Swarm.Server.Gaps

/-! The pieces of a proof that could be cut out around a position, smallest first. Nothing here elaborates. -/

namespace Swarm.Repair
open Lean Parser

structure Edit where
  start : Nat
  stop : Nat
  text : String
  deriving ToJson, BEq, Inhabited

structure Cut extends Edit where
  /-- It has helped only if no error is left up to here. -/
  reach : Nat := stop

/-- Where a position ends up. One inside the edit goes to its start. -/
def Edit.moved (edit : Edit) (position : Nat) : Nat :=
  if position < edit.start then position
  else if position < edit.stop then edit.start else position - edit.stop + edit.start + edit.text.utf8ByteSize

def slice (text : String) (start stop : Nat) : String := String.Pos.Raw.extract text ⟨start⟩ ⟨stop⟩

def Edit.apply (edit : Edit) (text : String) : String :=
  slice text 0 edit.start ++ edit.text ++ slice text edit.stop text.utf8ByteSize

def startOf (stx : Syntax) : Nat := (stx.getPos?.getD 0).byteIdx
def stopOf (stx : Syntax) : Nat := (stx.getTailPos?.getD 0).byteIdx
def columnOf (text : FileMap) (position : Nat) : Nat := (text.toPosition ⟨position⟩).column

private def isValue (stx : Syntax) : Bool :=
  [``Command.declValSimple, ``Command.declValEqns, ``Command.whereStructInst].contains stx.getKind

private partial def descend (stx : Syntax) (enters : Syntax → Bool) (path : List Syntax) : List Syntax :=
  let parts := if stx.isOfKind choiceKind then #[stx[0]] else stx.getArgs
  match parts.findRev? fun part => part.getPos?.isSome && enters part with
  | some part => descend part enters (stx :: path)
  | none => stx :: path

/-- The nodes around a range, innermost first, up to a declaration's value. There are none in a statement. -/
def pathTo (command : Syntax) (start stop : Nat) : List Syntax :=
  let path := descend command (fun part => startOf part ≤ start && stop ≤ stopOf part) []
  (path.reverse.dropWhile (!isValue ·)).reverse

/-- Each node of a path with the nodes around it. -/
private def withParents : List Syntax → List (Syntax × List Syntax)
  | [] => []
  | node :: around => (node, around) :: withParents around

private def isBlock (stx : Syntax) : Bool :=
  stx.isOfKind ``Tactic.tacticSeq1Indented || stx.isOfKind ``Tactic.tacticSeqBracketed

private def tacticsOf (block : Syntax) : Array Syntax :=
  block[if block.isOfKind ``Tactic.tacticSeqBracketed then 1 else 0].getSepArgs.filter (·.getPos?.isSome)

private def isIn (env : Environment) (category : Name) (stx : Syntax) : Bool :=
  (getParserCategory? env category).any (·.kinds.contains stx.getKind)

private def sorries (start stop : Nat) : List Cut :=
  ["sorry", "all_goals sorry"].map ({ start, stop, text := · })

private def wholeBlock (block : Syntax) : List Cut :=
  let tactics := tacticsOf block
  if tactics.isEmpty then [] else sorries (startOf tactics[0]!) (stopOf tactics.back!)

/-- The node, if it is a block, a term or a value, as one `sorry`. -/
def blank (env : Environment) (node : Syntax) (around : List Syntax) : List Cut :=
  let parent := (around.find? (!·.isOfKind nullKind)).getD .missing
  let start := startOf node
  if isBlock node then wholeBlock node
  else if node.isOfKind ``Command.declValSimple then
    -- A proof that no longer recurs has no use for `termination_by`.
    if node[2].getPos?.isSome then [{ start := startOf node[1], stop := stopOf node[2], text := "sorry" }] else []
  else if isValue node then [{ start, stop := stopOf node, text := ":= sorry" }]
  else if node.isOfKind ``Term.byTactic then wholeBlock node[1][0]
  else if isIn env `tactic parent || (parent.isOfKind ``Term.app && startOf parent == start) then []
  else if node.isIdent || isIn env `term node then [{ start, stop := stopOf node, text := "sorry" }]
  else []

def blanks (env : Environment) (path : List Syntax) : List Cut :=
  (withParents path).flatMap fun (node, around) => blank env node around

/-- The blocks, match arms and steps of a `calc` on a path, each as one `sorry`. -/
def blocks (env : Environment) (path : List Syntax) : List Cut :=
  (withParents path).flatMap fun (node, around) =>
    let isBranch := around.head?.any fun parent => [``Term.matchAlt, ``calcStep].contains parent.getKind
    if isBlock node || isBranch then blank env node around else []

private def newLine (text : FileMap) (like : Syntax) : String :=
  "\n".pushn ' ' (columnOf text (startOf like))

/-- Takes out one of the items, with what separates it from its neighbour. -/
private def without (items : Array Syntax) (index reach : Nat) : List Cut :=
  if index > 0 then [{ start := stopOf items[index - 1]!, stop := stopOf items[index]!, text := "", reach }]
  else if items.size > 1 then [{ start := startOf items[0]!, stop := startOf items[1]!, text := "", reach }]
  else []

private def tacticCuts (tactic block : Syntax) : List Cut := Id.run do
  let tactics := tacticsOf block
  let some index := tactics.findIdx? (startOf · == startOf tactic) | return []
  let (start, reach) := (startOf tactic, stopOf tactics.back!)
  let untagged : List Cut :=
    if tactic.isOfKind ``Tactic.case then [{ start, stop := stopOf tactic[1][0][0], text := "next", reach := stopOf tactic }] else []
  let needless : List Cut := if index > 0 then [{ start := stopOf tactics[index - 1]!, stop := reach, text := "" }] else []
  return untagged ++ needless ++ without tactics index reach ++
    [{ start, stop := stopOf tactic, text := "sorry", reach : Cut }] ++ sorries start reach

/-- Goes on where a block stopped short. -/
private def continued (text : FileMap) (node : Syntax) : List Cut := Id.run do
  let some block := node.find? isBlock | return []
  let tactics := tacticsOf block
  let some last := tactics.back? | return []
  let appended := (sorries (stopOf last) (stopOf last)).map fun cut => { cut with text := newLine text tactics[0]! ++ cut.text }
  return if isSorry last then sorries (startOf last) (stopOf last) else appended

/-- `names` are what Lean's errors suggest in place of an alternative's name. -/
private def alternativeCuts (alternative list : Syntax) (names : List String) : List Cut :=
  let name := alternative[0][0][1]
  let index := (list.getArgs.findIdx? (startOf · == startOf alternative)).getD 0
  names.map (fun text => { start := startOf name, stop := stopOf name, text }) ++ without list.getArgs index (stopOf alternative)

private def missingAlternative (text : FileMap) (tactic : Syntax) : List Cut := Id.run do
  let some alternatives := tactic.getArgs.find? (·[0].isOfKind ``Tactic.inductionAlts) | return []
  let list := alternatives[0][2]
  return [{ start := stopOf list, stop := stopOf list, text := newLine text list ++ "| _ => sorry" }]

/-- What might get rid of an error at the end of the path. -/
def cuts (env : Environment) (text : FileMap) (path : List Syntax) (isUnsolved : Bool) (names : List String) : List Cut :=
  let ending := if isUnsolved then (path.find? fun node => (node.find? isBlock).isSome).elim [] (continued text) else []
  let reach := (path.find? isBlock).elim 0 stopOf
  let isInner (node : Syntax) := !(path.takeWhile (·.getKind != node.getKind)).any isBlock
  ending ++ (withParents path).flatMap fun (node, around) =>
    match around with
    | list :: owner :: _ =>
      if isBlock owner && list.isOfKind nullKind then
        (if isInner node then missingAlternative text node else []) ++ tacticCuts node owner
      else if node.isOfKind ``Tactic.inductionAlt && isInner node && !isUnsolved then alternativeCuts node list names
      else if [``Tactic.simpLemma, ``Tactic.rwRule, ``Tactic.grindParam].contains node.getKind then
        without list.getSepArgs ((list.getSepArgs.findIdx? (startOf · == startOf node)).getD 0) reach
      else blank env node around
    | _ => blank env node around

/-- The next token at or after a position. -/
def tokenAfter (env : Environment) (input : InputContext) (position : Nat) : Nat :=
  (whitespace.run input { env, options := {} } (getTokenTable env) ((mkParserState "").setPos ⟨position⟩)).pos.byteIdx

private def lineEnd (text : FileMap) (position : Nat) : Nat :=
  let next := (text.lineStart ((text.toPosition ⟨position⟩).line + 1)).byteIdx
  if next > position && slice text.source (next - 1) next == "\n" then next - 1 else text.source.utf8ByteSize

/-- Text that does not parse has only its layout: this is the end of the lines from `position` on that reach `column`. -/
private partial def layoutEnd (env : Environment) (input : InputContext) (column position : Nat) : Nat :=
  let stop := lineEnd input.fileMap position
  let next := tokenAfter env input stop
  let line := slice input.fileMap.source next (lineEnd input.fileMap next)
  let isClause := ["termination_by", "decreasing_by", "where"].any (line.startsWith ·)
  if input.atEnd ⟨next⟩ || next == stop || isClause || columnOf input.fileMap next < column then stop
  else layoutEnd env input column next

/-- What might make a command parse that stops making sense at `position`. -/
def unparsedCuts (env : Environment) (input : InputContext) (command : Syntax) (position : Nat) : List Cut :=
  let path := ((descend command (startOf · ≤ position) []).reverse.dropWhile (!isValue ·)).reverse
  let margin := columnOf input.fileMap (startOf command) + 1
  let upTo (node : Syntax) (column : Nat) (text := "sorry") : List Cut :=
    [{ start := startOf node, stop := layoutEnd env input (max margin column) position, text }]
  (withParents path).flatMap fun (node, around) =>
    let column := columnOf input.fileMap (startOf node)
    if around.head?.any (·.isOfKind nullKind) && around[1]?.any isBlock then
      let word : List Cut :=
        if node.isOfKind ``Tactic.unknown then [{ start := startOf node, stop := stopOf node, text := "sorry" }] else []
      word ++ upTo node (column + 1) ++ upTo node column
    else if node.isOfKind ``Command.declValSimple || node.isOfKind ``Command.declValEqns then upTo node margin ":= sorry"
    else []

end Swarm.Repair
