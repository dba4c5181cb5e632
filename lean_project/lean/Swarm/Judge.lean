import Swarm.Channel
import Swarm.Judge.Export
import Swarm.Judge.Pattern
import Swarm.Judge.Verdict

/-!
The program behind a verdict. One process outlines the original. Another, or the same one afterwards, elaborates a
solution and exports its constants; from then on it is not trusted. A third, which elaborates nothing, judges. They
meet only as JSON that Python passes on.
-/

namespace Swarm.Judge
open Lean

structure Source where
  path : String
  text : String
  deriving FromJson

def Source.input (source : Source) : Parser.InputContext :=
  Parser.mkInputContext source.text source.path

inductive Request where
  | outline (source : Source)
  /-- The reply is `null` when the process has other imports. -/
  | export (source : Source)
  /-- Loads the imports for judging a file like this one. There is no reply. -/
  | prepare (source : Source)
  /-- The reply is `null` when the process has other imports. -/
  | judge (original : Packed) (solution : Json) (allowed : Array String)
  deriving FromJson

/-- A process imports once, so it keeps what came of that. -/
structure Memory where
  header : IO.Ref (Option (ModuleHeader × Except MessageLog Elab.Command.State))
  forKernel : IO.Ref (Option (Array Name × Environment))
  /-- Of the text that was elaborated last. -/
  progress : IO.Ref Progress

/-- The point before the first command, or none when this process has other imports. -/
def load (setup : ModuleSetup) (memory : Memory) (input : Parser.InputContext) :
    IO (Option (ModuleHeader × Except MessageLog Frontend.Point)) := do
  let (stx, _, messages) ← Parser.parseHeader input
  if messages.hasErrors then return some ({ imports := #[], isModule := false }, .error messages)
  let header := Frontend.moduleHeader setup stx
  let some (earlier, state) ← memory.header.get
    | let point ← Frontend.loadHeader setup input
      memory.header.set (some (header, point.map (·.state)))
      return some (header, point)
  unless toJson earlier == toJson header do return none
  match state with
  | .ok state => return some (header, .ok (← Frontend.start state input))
  | .error messages => return some (header, .error messages)

def summarize (setup : ModuleSetup) (memory : Memory) (source : Source) (isOriginal : Bool) : IO Json := do
  let input := source.input
  match ← load setup memory input with
  | none => return .null
  | some (_, .error messages) => return json% { messages: $(← Frontend.diagnostics input messages) }
  | some (header, .ok start) =>
    let progress ← (← memory.progress.get).resume input start (linters := !isOriginal)
    memory.progress.set progress
    let file := progress.elaborated start.state.env
    let groups ← if isOriginal then (#[·]) <$> file.patterns else pure file.constants
    return json% { messages: $(file.messages), packed: $((file.summary header groups).pack) }

/-- A module's name becomes a path, which must not lead out of the search path to a file that the solution wrote. -/
def staysInSearchPath : Name → Bool
  | .anonymous => true
  | .str parent part => staysInSearchPath parent && part != ".." && !part.any fun c => c == '/' || c == '\\'
  | .num .. => false

/-- None when this process has other imports. -/
def importOnce (setup : ModuleSetup) (memory : Memory) (names : Array Name) : IO (Option Environment) := do
  let names := names.toList.eraseDups.toArray
  if let some (loaded, env) ← memory.forKernel.get then return if loaded == names then some env else none
  if let some name := names.find? (!staysInSearchPath ·) then
    throw <| .userError s!"`{name}` is a path, not the name of a module"
  Frontend.useToolchain
  let env ← Frontend.importForKernel setup (names.map ({ module := · }))
  memory.forKernel.set (some (names, env))
  return env

def prepare (setup : ModuleSetup) (memory : Memory) (source : Source) : IO Unit := do
  let (stx, _, _) ← Parser.parseHeader source.input
  -- A failure comes again when the verdict is asked for, and is reported then.
  discard (importOnce setup memory ((Frontend.moduleHeader setup stx).imports.map (·.module))).toBaseIO

def verdict (setup : ModuleSetup) (memory : Memory) (original : Packed) (solution : Json) (allowed : Array String) :
    IO (Option Verdict) := do
  let original ← IO.ofExcept original.unpack
  match fromJson? solution >>= Packed.unpack with
  | .error reason => return some { damage := #[s!"the solution's declarations cannot be read: {reason}"] }
  | .ok solution =>
    -- The imports of both files together, so that a name cannot mean one thing in each.
    match ← (importOnce setup memory (original.imports ++ solution.imports)).toBaseIO with
    | .error error => return some { damage := #[s!"the solution's imports cannot be loaded with the original's: {error}"] }
    | .ok imported => imported.mapM (judge · original solution allowed)

end Swarm.Judge

open Lean Swarm Judge in
/-- The first line is the `ModuleSetup`, and each later one a request. -/
def main : IO Unit := do
  let channel ← Channel.open
  let some first ← channel.receive | return
  let setup : ModuleSetup ← IO.ofExcept (fromJson? first)
  let memory : Memory := { header := ← IO.mkRef none, forKernel := ← IO.mkRef none, progress := ← IO.mkRef {} }
  repeat
    let some request ← channel.receive | break
    match ← IO.ofExcept (fromJson? request : Except String Request) with
    | .outline source => channel.send (← summarize setup memory source (isOriginal := true))
    | .export source => channel.send (← summarize setup memory source (isOriginal := false))
    | .prepare source => prepare setup memory source
    | .judge original solution allowed => channel.send (toJson (← verdict setup memory original solution allowed))
