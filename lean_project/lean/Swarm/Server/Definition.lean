import Swarm.Server.Surroundings

/-!
Helper definitions. The file does not have them yet, so a request names those that it needs, and each is elaborated
again in the environment of its goal.
-/

namespace Swarm
open Lean Elab

structure HelperDefinition where
  /-- The whole command, as `defineHelper` gave it. -/
  text : String
  name : String
  /-- A saved goal of the command that it goes before. -/
  home : String
  deriving FromJson

private def fullName (env : Environment) (home : Scope) (name : Name) : Name :=
  mkPrivateName env (home.before.state.scopes.head!.currNamespace ++ name)

private def elaborateIn (env : Environment) (home : Scope) (text : String) (cancel? : Option IO.CancelToken) : IO Environment := do
  let before : Frontend.Point := { state := { home.before.state with env }, parser := {} }
  let (step, command) ← elaborateCommand (Parser.mkInputContext text "definition") before 0 cancel?
  let errors ← step.messages.toList.filter (·.severity == .error) |>.mapM (·.data.toString)
  unless errors.isEmpty do throw (IO.userError ("\n".intercalate errors))
  if command.hidesSorry || !command.gaps.isEmpty then throw (IO.userError "a definition may have no `sorry` in it")
  return command.env

/-- The goal, with the definition in reach of its proofs and of the lemmas stated before it. -/
def Goal.withDefinition (goal : Goal) (home : Scope) (definition : HelperDefinition) (cancel? : Option IO.CancelToken) : IO Goal := do
  let extended (env : Environment) :=
    if env.containsOnBranch (fullName env home definition.name.toName) then pure env else elaborateIn env home definition.text cancel?
  return { goal with core.env := ← extended goal.core.env, scope.before.state.env := ← extended goal.scope.before.state.env }

open Parser in
/-- Checks a declaration with no modifiers, and gives the command that would put it in the file, if its name is free. -/
def defineHelper (document : Document) (scope : Scope) (source : String) (cancel? : Option IO.CancelToken) : IO (Option String) := do
  let state := scope.before.state
  let declaration := Command.definition <|> Command.abbrev <|> Command.inductive <|> Command.structure
  let stx ← IO.ofExcept (Guard.parse state.env state.scopes.head!.opts declaration.fn source (keywords := ["def", "abbrev", "inductive", "structure", "where"]))
  let name := stx[1][0].getId
  if name.getRoot == `_root_ then throw (IO.userError "leave `_root_` out of the name")
  let isTaken := (ResolveName.resolveGlobalName document.env scope.options scope.currNamespace scope.openDecls name).any (·.2.isEmpty)
  if isTaken then return none
  let tried (modifiers : String) : IO String := do
    let text := s!"{document.opensAt scope}private {modifiers}{source}"
    discard <| elaborateIn state.env scope text cancel?
    return text
  some <$> tryCatch (tried "") fun error => tried "noncomputable " <|> (throw error : IO String)

end Swarm
