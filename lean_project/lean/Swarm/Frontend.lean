import Lean

/-!
Elaborates a file one command at a time, as `lean --setup` would. The calls that change between Lean versions are here.
All positions are byte offsets in the text after CRLF has become LF.
-/

namespace Swarm.Frontend
open Lean Elab

/-- All that is needed to go on elaborating from a point between two commands. -/
structure Point where
  parser : Parser.ModuleParserState
  state : Command.State
  deriving Nonempty

/-- One of Lean's messages. `line` counts from 1 and `column`, in characters, from 0. -/
structure Diagnostic where
  severity : MessageSeverity
  start : Nat
  stop : Nat
  line : Nat
  column : Nat
  text : String
  deriving ToJson, FromJson, Inhabited

def Diagnostic.ofMessage (input : Parser.InputContext) (message : Message) : BaseIO Diagnostic :=
  return {
    severity := message.severity
    start := (input.fileMap.ofPosition message.pos).byteIdx
    stop := (input.fileMap.ofPosition (message.endPos.getD message.pos)).byteIdx
    line := message.pos.line
    column := message.pos.column
    text := ← message.data.toString }

/-- The messages that `lean` would print. -/
def diagnostics (input : Parser.InputContext) (log : MessageLog) : BaseIO (Array Diagnostic) :=
  log.toArray.filter (!·.isSilent) |>.mapM (Diagnostic.ofMessage input)

/-- The file's own `module` keyword and imports, unless Lake overrides them. -/
def moduleHeader (setup : ModuleSetup) (header : HeaderSyntax) : ModuleHeader :=
  { isModule := setup.isModule || header.isModule, imports := setup.imports?.getD header.imports }

/-- The toolchain is `LEAN_SYSROOT`. Modules that the setup does not place are looked for there and in `LEAN_PATH`. -/
def useToolchain : IO Unit := do
  initSearchPath (← findSysroot)

/--
Imports what the header asks for, with plugins and initializers, and returns the point before the first command or the
errors. Importing is not thread-safe, and its memory is never freed: do it once in a process.
-/
def loadHeader (setup : ModuleSetup) (input : Parser.InputContext) : IO (Except MessageLog Point) := do
  let (header, parser, messages) ← Parser.parseHeader input
  if messages.hasErrors then return .error messages
  try
    useToolchain
    setup.dynlibs.forM loadDynlib
    unsafe enableInitializersExecution
    let { isModule, imports } := moduleHeader setup header
    let options := setup.options.toOptions
    let (env, messages) ← processHeaderCore (HeaderSyntax.startPos header) imports isModule options messages input
      (plugins := setup.plugins) (leakEnv := true) (mainModule := setup.name) (package? := setup.package?)
      (arts := setup.importArts) (headerStx? := header)
    if messages.hasErrors then return .error messages
    -- Options that the imports declare can only be read now.
    let options := Elab.async.set (← Language.Lean.reparseOptions options) false
    return .ok { parser, state := Command.mkState env {} options }
  catch error =>
    return .error <| messages.add { fileName := input.fileName, pos := ⟨1, 0⟩, data := toString error }

/-- A process's one set of imports, with what tells them from others. -/
abbrev Imported := Option (String × Command.State)

/-- The point before the first command: `none` if this process has other imports, or Lean's errors. -/
def sharedHeader [Monad m] [MonadState Imported m] [MonadLiftT IO m] (setup : ModuleSetup) (input : Parser.InputContext) :
    m (Option (Except MessageLog Point)) := do
  let (stx, parser, messages) ← Parser.parseHeader input
  if messages.hasErrors then return some (.error messages)
  let identity := (toJson (moduleHeader setup stx, { setup with name := .anonymous })).compress
  if let some (loaded, state) ← get then
    if loaded != identity then return none
    return some (.ok { parser, state := { state with env := state.env.setMainModule setup.name } })
  let result ← loadHeader setup input
  -- A failed import may have run initializers, so this process can take no other.
  let failed := ("", Command.mkState (← (mkEmptyEnvironment : IO _)))
  MonadState.set (some (match result with | .ok point => (identity, point.state) | .error _ => failed))
  return some result

/-- Imports every constant with its value, the private parts of modules too, and runs none of their code. -/
def importForKernel (setup : ModuleSetup) (imports : Array Import) : IO Environment :=
  -- For a `module` file Lake lists only the public parts, so the search path has to find the whole.
  importModules imports {} (leakEnv := true) (level := .private) (arts := if setup.isModule then {} else setup.importArts)

/-- Gives a declaration to the kernel, with no limit on its work. -/
def checkInKernel (env : Kernel.Environment) (declaration : Declaration) : Except Kernel.Exception Kernel.Environment :=
  env.addDeclCore 0 0 declaration none

structure Config where
  infoTrees := false
  /-- Linters read the info trees, so this turns those on too. -/
  linters := false
  cancel? : Option IO.CancelToken := none

def stopIfCancelled (cancel? : Option IO.CancelToken) : IO Unit := do
  if (← cancel?.mapM (·.isSet)) == some true then throw (IO.userError "cancelled")

/-- A command and what came of it. -/
structure Step where
  stx : Syntax
  next : Point
  /-- From the parser and the elaborator, for this command only. -/
  messages : MessageLog
  trees : PersistentArray InfoTree
  deriving Nonempty

/-- Whether the command ends the file: its end, `#exit` or a misplaced `import`. -/
def Step.isLast (step : Step) : Bool :=
  Parser.isTerminalCommand step.stx

def parse (input : Parser.InputContext) (point : Point) : Syntax × Parser.ModuleParserState × MessageLog :=
  let { opts, currNamespace, openDecls, .. } := point.state.scopes.head!
  Parser.parseCommand input { env := point.state.env, options := opts, currNamespace, openDecls } point.parser {}

/-- `elabCommandTopLevel` less the linters. -/
private def elabWithoutLinters (stx : Syntax) : Command.CommandElabM Unit :=
  withRef stx <| withReader ({ · with suppressElabErrors := stx.hasMissing }) do
    let text? := stx.getSubstring? (withLeading := false) (withTrailing := false)
    Command.withInitQuotContext (text?.map (hash ·.toString.trimAscii.copy)) (Command.elabCommand stx)

/-- Elaborates a parsed command, on this thread unless `Elab.async` is on. What it prints becomes a message. -/
private def elaborate (input : Parser.InputContext) (point : Point) (stx : Syntax) (config : Config) : BaseIO Command.State := do
  -- `#guard_msgs` runs the linters by itself and may expect their warnings.
  let enabled := config.infoTrees || config.linters || (stx.find? (·.isOfKind ``guardMsgsCmd)).isSome
  let ref ← IO.mkRef { point.state with messages := {}, traceState := {}, snapshotTasks := #[], infoState := { enabled } }
  let context : Command.Context :=
    { fileName := input.fileName, fileMap := input.fileMap, cmdPos := point.parser.pos, snap? := none,
      cancelTk? := config.cancel? }
  let action := if config.linters then Command.elabCommandTopLevel stx else elabWithoutLinters stx
  let (output, _) ← IO.FS.withIsolatedStreams <| EIO.toBaseIO <| Command.withLoggingExceptions action context ref
  let state ← ref.get
  if output.isEmpty then return state
  let pos := input.fileMap.toPosition point.parser.pos
  return { state with messages := state.messages.add { fileName := input.fileName, pos, severity := .information, data := output } }

/-- A command whose proofs may still be running on other threads. The next can begin meanwhile. -/
structure Begun where
  stx : Syntax
  next : Point
  parseMessages : MessageLog
  state : Command.State

def begin (input : Parser.InputContext) (point : Point) (config : Config := {}) : BaseIO Begun := do
  let (stx, parser, parseMessages) := parse input point
  let state ← elaborate input point stx config
  unless state.snapshotTasks.isEmpty do
    config.cancel?.forM (·.onSet (state.snapshotTasks.forM (·.cancelRec)))
  return { stx, parseMessages, state, next := { parser, state := { state with messages := {}, infoState := {}, snapshotTasks := #[] } } }

/-- Waits for all that the command has to say. -/
def Begun.finish : Begun → BaseIO Step
  | { stx, next, parseMessages, state } => do
    let late ← state.snapshotTasks.flatMapM fun task => return (← IO.wait task.task).getAll
    let messages := late.foldl (· ++ ·.diagnostics.msgLog) (parseMessages ++ state.messages)
    return { stx, next, messages, trees := (← IO.wait state.infoState.substituteLazy).trees }

/--
Parses and elaborates the command at `point`. To try other text for a command, pass the same point with an input that
is unchanged before it.
-/
def step (input : Parser.InputContext) (point : Point) (config : Config := {}) : BaseIO Step := do
  (← begin input point config).finish

/-- With the option set in every open scope. -/
def Point.with (point : Point) (option : Lean.Option Bool) (value : Bool) : Point :=
  { point with state.scopes := point.state.scopes.map fun scope => { scope with opts := option.set scope.opts value } }

end Swarm.Frontend
