import Swarm.Channel
import Swarm.Judge.Export
import Swarm.Judge.Pattern
import Swarm.Judge.Verdict

/-!
The program behind a verdict. One process outlines the original and then judges; another, which is not trusted,
elaborates a solution and exports its constants. They meet only as JSON that Python passes on.
-/

namespace Swarm.Judge
open Lean

structure Source where
  path : String
  text : String
  /-- It may differ from the setup's, in a process that was kept from another file. -/
  moduleName : String
  deriving FromJson

inductive Request where
  /-- Loads the imports of a file like the one to come. There is no reply. -/
  | prepare (source : Source)
  | outline (source : Source)
  /-- The reply is `null` when the process was prepared for other imports. -/
  | export (source : Source)
  | judge (original : Packed) (solution : Json) (allowed : Array String)
  deriving FromJson

/-- A process imports once, so it keeps what came of that. -/
abbrev Loaded := IO.Ref (Option (ModuleHeader × Except MessageLog Elab.Command.State))

/-- The point before the first command, or none when this process has other imports. -/
def load (setup : ModuleSetup) (loaded : Loaded) (source : Source) :
    IO (Option (ModuleHeader × Except MessageLog Frontend.Point)) := do
  let input := Parser.mkInputContext source.text source.path
  let setup := { setup with name := source.moduleName.toName }
  let (stx, _, messages) ← Parser.parseHeader input
  if messages.hasErrors then return some ({ imports := #[], isModule := false }, .error messages)
  let header := Frontend.moduleHeader setup stx
  let some (earlier, state) ← loaded.get
    | let point ← Frontend.loadHeader setup input
      loaded.set (some (header, point.map (·.state)))
      return some (header, point)
  unless toJson earlier == toJson header do return none
  match state with
  | .ok state => return some (header, .ok (← Frontend.start { state with env := state.env.setMainModule setup.name } input))
  | .error messages => return some (header, .error messages)

def summarize (setup : ModuleSetup) (loaded : Loaded) (source : Source) (isOriginal : Bool) : IO Json := do
  let input := Parser.mkInputContext source.text source.path
  match ← load setup loaded source with
  | none => return .null
  | some (_, .error messages) => return json% { messages: $(← Frontend.diagnostics input messages) }
  | some (header, .ok start) =>
    let file ← elaborate input start (linters := !isOriginal)
    let groups ← if isOriginal then (#[·]) <$> file.patterns else pure file.constants
    let summary := file.summary header groups
    return json% {
      messages: $(file.messages), imports: $(summary.imports), isModule: $(header.isModule), packed: $(summary.pack) }

/-- A module's name becomes a path, which must not lead out of the search path to a file that the solution wrote. -/
def staysInSearchPath : Name → Bool
  | .anonymous => true
  | .str parent part => staysInSearchPath parent && part != ".." && !part.any fun c => c == '/' || c == '\\'
  | .num .. => false

/-- The imports of both files together, so that a name cannot mean one thing in each. -/
def importBoth (setup : ModuleSetup) (loaded : Loaded) (original solution : Summary Name Expr) : IO Environment := do
  if let some (_, state) ← loaded.get then
    let (.ok state, false, true) := (state, original.isModule, original.imports == solution.imports)
      | throw <| .userError "this process has other imports"
    return state.env
  if let some name := solution.imports.find? (!staysInSearchPath ·) then
    throw <| .userError s!"`{name}` is a path, not the name of a module"
  Frontend.useToolchain
  Frontend.importForKernel setup ((original.imports ++ solution.imports).map ({ module := · }))

def verdict (setup : ModuleSetup) (loaded : Loaded) (original : Packed) (solution : Json) (allowed : Array String) :
    IO Verdict := do
  let original ← IO.ofExcept original.unpack
  match fromJson? solution >>= Packed.unpack with
  | .error reason => return { damage := #[s!"the solution's declarations cannot be read: {reason}"] }
  | .ok solution =>
    match ← (importBoth setup loaded original solution).toBaseIO with
    | .error error => return { damage := #[s!"the solution's imports cannot be loaded with the original's: {error}"] }
    | .ok imported => judge imported original solution allowed

end Swarm.Judge

open Lean Swarm Judge in
/-- The first line is the `ModuleSetup`, and each later one a request. -/
def main : IO Unit := do
  let channel ← Channel.open
  let some first ← channel.receive | return
  let setup : ModuleSetup ← IO.ofExcept (fromJson? first)
  let loaded : Loaded ← IO.mkRef none
  repeat
    let some request ← channel.receive | break
    match ← IO.ofExcept (fromJson? request : Except String Request) with
    | .prepare source => discard <| load setup loaded source
    | .outline source => channel.send (← summarize setup loaded source (isOriginal := true))
    | .export source => channel.send (← summarize setup loaded source (isOriginal := false))
    | .judge original solution allowed => channel.send (toJson (← verdict setup loaded original solution allowed))
