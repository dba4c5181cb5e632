import Swarm.Judge.Summary

/-! Gives a solution's constants to the kernel, which makes the recursors again by itself. -/

namespace Swarm.Judge
open Lean

private def definition (constant : Constant Name Expr) (all : List Name) : DefinitionVal :=
  { constant with
    all, levelParams := constant.levelParams.toList, value := constant.body.getD 0 wildcard
    hints := match constant.hint with | 0 => .opaque | 1 => .abbrev | height + 2 => .regular height.toUInt32 }

private def inductiveTypes (group : Array (Constant Name Expr)) : List InductiveType :=
  group.foldl (init := []) (fun types { name, type, kind, .. } =>
    match kind, types with
    | .constructor, last :: earlier => { last with ctors := last.ctors ++ [{ name, type }] } :: earlier
    | _, _ => { name, type, ctors := [] } :: types) |>.reverse

private def declaration (group : Array (Constant Name Expr)) : Option Declaration := do
  let first ← group[0]?
  let all := group.toList.map (·.name)
  let value := definition first all
  let isUnsafe := first.safety != .safe
  match first.kind with
  | .axiom => return .axiomDecl { value with isUnsafe }
  | .theorem => return .thmDecl { value with }
  | .opaque => return .opaqueDecl { value with isUnsafe }
  | .definition => return if isUnsafe then .mutualDefnDecl (group.toList.map (definition · all)) else .defnDecl value
  | .inductive numParams => return .inductDecl value.levelParams numParams (inductiveTypes group) isUnsafe
  | .constructor | .recursor | .quotient => none

/-- A `module` file may prove an equation lemma again, not seeing that an import has it in its private part. -/
private def isImported (env : Kernel.Environment) : Declaration → Bool
  | .thmDecl new => (env.find? new.name).any fun old =>
    old matches .thmInfo _ && old.type == new.type && old.levelParams == new.levelParams
  | _ => false

structure Replayed where
  env : Kernel.Environment
  /-- What the kernel refused, and why. These are not in `env`. -/
  refused : Array (Name × String)

def replay (imported : Kernel.Environment) (groups : Array (Array (Constant Name Expr))) : IO Replayed := do
  let mut env := imported
  let mut refused := #[]
  for group in groups do
    let name := group[0]?.elim .anonymous (·.name)
    let some declaration := declaration group | refused := refused.push (name, "it is malformed"); continue
    if isImported imported declaration then continue
    match Frontend.checkInKernel env declaration with
    | .ok extended => env := extended
    | .error error =>
      let message ← (error.toMessageData {}).toString
      refused := refused.push (name, (message.takeWhile (· != '\n')).copy)
  return { env, refused }

end Swarm.Judge
