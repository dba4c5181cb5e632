import Swarm.Judge.Summary

/-! Elaborates a file and finds what it declares. -/

namespace Swarm.Judge
open Lean Elab

/-- Constants of the file, and the environment in which their terms make sense. -/
structure Scope where
  env : Environment
  roots : Array (Root Name)
  /-- Lean forgets an example's constants, and uses their names again. This makes them distinct. -/
  rename : Name → Name := id

structure Elaborated where
  commands : Array Command
  messages : Array Frontend.Diagnostic
  file : Scope
  examples : Array Scope

def Scope.find? (scope : Scope) (name : Name) : Option (Constant Name Expr) :=
  scope.env.toKernelEnv.constants.map₂.find? name |>.map .ofInfo

def Scope.renamed (scope : Scope) (constant : Constant Name Expr) : Constant Name Expr :=
  let renameIn (term : Expr) := term.replace fun
    | .const name levels => some (.const (scope.rename name) levels)
    | _ => none
  { constant with name := scope.rename constant.name, type := renameIn constant.type, body := constant.body.map renameIn }

/-- An example leaves its environment only in the info tree, just under its command. -/
private partial def examplesIn : InfoTree → Array (Name × Environment)
  | .context _ tree => examplesIn tree
  | .node (.ofCommandInfo _) children | .node (.ofMacroExpansionInfo _) children =>
    match children.findSome? example? with
    | some found => #[found]
    | none => children.toArray.flatMap examplesIn
  | _ => #[]
where
  example? : InfoTree → Option (Name × Environment)
    | .context (.commandCtx { env, currNamespace, .. }) tree =>
      let name := currNamespace.str "_example"
      ([name, mkPrivateName env name].find? (env.toKernelEnv.constants.map₂.contains ·)).map (·, env) <|> example? tree
    | .context _ tree => example? tree
    | _ => none

private def exampleScope (after : Kernel.Environment) (number command : Nat) (name : Name) (env : Environment) : Scope :=
  { env := env.setExporting false
    roots := #[{ name, label := "example", named := false, assumed := false, command }]
    rename := fun name =>
      if name.isAnonymous || after.constants.contains name then name else (Name.num `_example number).appendCore name }

private def isAuthored (env : Environment) (info : ConstantInfo) : Bool :=
  let name := privateToUserName info.name.eraseMacroScopes
  if info matches .ctorInfo _ | .recInfo _ then false
  else if (declRangeExt.find? (level := .server) env info.name).isSome then
    -- Macro rules are numbered, and `native_decide` makes axioms; neither is a statement.
    !name.anyS fun part => part.startsWith "_aux_" || part == "_native"
  else
    -- What a metaprogram adds has no range, and may still be a goal.
    !name.isInternalDetail && !isReservedName env info.name && (Constant.ofInfo info).uses.contains ``sorryAx

/-- The first command after which the constant exists. -/
private def commandOf (after : Array Kernel.Environment) (name : Name) : Nat := Id.run do
  let mut (low, high) := (0, after.size - 1)
  while low < high do
    let middle := (low + high) / 2
    if after[middle]?.any (·.constants.contains name) then high := middle else low := middle + 1
  return low

private def fileScope (env : Environment) (after : Array Kernel.Environment) (assumes : Array Bool) : Scope :=
  let env := env.setExporting false
  let roots := env.toKernelEnv.constants.map₂.foldl (init := #[]) fun roots name info =>
    if !isAuthored env info then roots else
    let command := commandOf after name
    roots.push {
      name, command, label := toString (privateToUserName name.eraseMacroScopes), named := !name.hasMacroScopes
      assumed := info.isAxiom && assumes[command]! : Root Name }
  { env, roots := roots.qsort fun a b => a.command < b.command || a.command == b.command && a.label < b.label }

private def describe (input : Parser.InputContext) (before : Frontend.Point) (step : Frontend.Step)
    (messages : Array Frontend.Diagnostic) : Command :=
  let start := step.stx.getPos?.getD before.parser.pos
  let stop := step.stx.getTailPos?.getD step.next.parser.pos
  let error? := messages.find? (·.severity matches .error)
  { error?, start := start.byteIdx, stop := stop.byteIdx, line := (input.fileMap.toPosition start).line
    fingerprint := toString (hash (String.Pos.Raw.extract input.fileMap.source start stop))
    declares := error?.isSome &&
      (step.stx.hasMissing || (step.stx.find? (·.isOfKind ``Parser.Command.declaration)).isSome) }

/-- A command, and what came of it. -/
structure Done where
  stx : Syntax
  state : Elab.Command.State
  command : Command
  messages : Array Frontend.Diagnostic
  examples : Array (Name × Environment)
  assumes : Bool

def Done.of (input : Parser.InputContext) (before : Frontend.Point) (step : Frontend.Step) : IO Done := do
  let reported ← Frontend.diagnostics input step.messages
  return {
    stx := step.stx, state := step.next.state, command := describe input before step reported
    messages := reported.filter (!·.severity matches .information), examples := step.trees.toArray.flatMap examplesIn
    assumes := (step.stx.find? (·.isOfKind ``Parser.Command.axiom)).isSome && !step.messages.hasErrors }

/-- Whether `Done.of` needs the command's info trees. -/
def mayHoldExample (stx : Syntax) : Bool :=
  !stx.isOfKind ``Parser.Command.declaration || stx[1].isOfKind ``Parser.Command.example

structure Progress where
  text : String := ""
  commands : Array Done := #[]

/-- Commands that are under way at once. Each holds its info trees until it is over. -/
private def maxPending := 64

/-- Elaborates a text. The commands with which it begins like the earlier one are not elaborated again. -/
def Progress.resume (earlier : Progress) (input : Parser.InputContext) (start : Frontend.Point) (linters : Bool)
    (cancel? : Option IO.CancelToken := none) (prepare : Frontend.Point → Frontend.Point := id) : IO Progress := do
  let text := input.fileMap.source
  let alike := (earlier.text.firstDiffPos text).byteIdx
  let mut (point, commands) := (start, #[])
  for done in earlier.commands do
    if done.command.stop > alike || done.command.error?.isSome || Parser.isTerminalCommand done.stx then break
    -- New text after a command may belong to it.
    let (stx, parser, messages) := Frontend.parse input point
    if messages.hasErrors || stx.getRange? != done.stx.getRange? || !stx.structEq done.stx then break
    (point, commands) := ({ parser, state := done.state }, commands.push done)
  point := prepare point
  let mut pending := #[]
  repeat
    let linters := linters || warningAsError.get point.state.scopes.head!.opts
    let begun ← Frontend.begin input point { infoTrees := true, linters, cancel? }
    let isLast := Parser.isTerminalCommand begun.stx
    (pending, point) := (pending.push (point, begun), begun.next)
    if isLast || pending.size == maxPending then
      commands := commands ++ (← pending.mapM fun (before, begun) => do Done.of input before (← begun.finish))
      pending := #[]
    Frontend.stopIfCancelled cancel?
    if isLast then break
  return { text, commands }

def Progress.elaborated (progress : Progress) (env : Environment) : Elaborated := Id.run do
  let after := progress.commands.map (·.state.env.toKernelEnv)
  let mut examples := #[]
  for (done, kernel) in progress.commands.zip after, number in [:after.size] do
    for (name, exampleEnv) in done.examples do
      unless kernel.constants.contains name do
        examples := examples.push (exampleScope kernel examples.size number name exampleEnv)
  return {
    examples, commands := progress.commands.map (·.command), messages := progress.commands.flatMap (·.messages)
    file := fileScope (progress.commands.back?.elim env (·.state.env)) after (progress.commands.map (·.assumes)) }

private def Elaborated.summary (file : Elaborated) (header : ModuleHeader) (groups : Array (Array (Constant Name Expr))) :
    Summary Name Expr :=
  let examples := file.examples.flatMap fun scope => scope.roots.map fun root => { root with name := scope.rename root.name }
  { groups, imports := header.imports.map (·.module), commands := file.commands
    roots := (file.file.roots ++ examples).toList.mergeSort (·.command ≤ ·.command) |>.toArray }

def Elaborated.reply (file : Elaborated) (setup : ModuleSetup) (input : Parser.InputContext)
    (groups : Array (Array (Constant Name Expr))) : IO Json := do
  let header := Frontend.moduleHeader setup (← Parser.parseHeader input).1
  return json% { messages: $(file.messages), packed: $((file.summary header groups).pack) }

end Swarm.Judge
