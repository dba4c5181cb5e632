import Swarm.Channel
import Swarm.Judge.Export
import Swarm.Judge.Pattern
import Swarm.Judge.Verdict
import Std.Sync.Mutex

/-!
The program behind a verdict. One process outlines originals. Another, which is not trusted, elaborates a solution and
exports its constants. A third, which elaborates nothing, judges. They meet only as JSON that Python passes on.
-/

namespace Swarm.Judge
open Lean

structure Source where
  path : String
  text : String
  setup : ModuleSetup
  deriving FromJson

def Source.input (source : Source) : Parser.InputContext :=
  Parser.mkInputContext source.text source.path

/-- A reply is `null` when the process has other imports. -/
inductive Request where
  | outline (source : Source)
  | export (source : Source)
  /-- Loads the imports for judging a file like this one. There is no reply. -/
  | prepare (source : Source)
  | judge (setup : ModuleSetup) (original : Packed) (solution : Json) (allowed : Array String)
  deriving FromJson

/-- A process imports once, so it keeps what came of that. -/
structure Memory where
  header : Std.Mutex Frontend.Imported
  forKernel : IO.Ref (Option (Array Name × Environment))

def summarize (memory : Memory) (source : Source) (isOriginal : Bool) : IO Json := do
  let input := source.input
  match ← memory.header.atomically (Frontend.sharedHeader source.setup input) with
  | none => return .null
  | some (.error messages) => return json% { messages: $(← Frontend.diagnostics input messages) }
  | some (.ok start) =>
    let file := (← Progress.resume {} input start (linters := !isOriginal)).elaborated start.state.env
    file.reply source.setup input (← if isOriginal then (#[·]) <$> file.patterns else pure file.constants)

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

def prepare (memory : Memory) (source : Source) : IO Unit := do
  let setup := source.setup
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
def main : IO Unit := do
  let channel ← Channel.open
  let memory : Memory := { header := ← Std.Mutex.new none, forKernel := ← IO.mkRef none }
  while let some request ← channel.receive do
    match ← IO.ofExcept (fromJson? request : Except String Request) with
    | .outline source => channel.send (← summarize memory source (isOriginal := true))
    | .export source => channel.send (← summarize memory source (isOriginal := false))
    | .prepare source => prepare memory source
    | .judge setup original solution allowed => channel.send (toJson (← verdict setup memory original solution allowed))
