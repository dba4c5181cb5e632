import Swarm.Identity
import Swarm.Server.Vocabulary

/-! Cheap summaries of a statement, by which the library guesses where a stored proof is worth a try. -/

namespace Swarm.Likeness
open Lean Meta

/-- The function or constructor that a term applies, whatever it is called. Types and logic do not count. -/
private def symbol? (e : Expr) : MetaM (Option UInt64) := do
  let .const name _ := e.consumeMData.getAppFn | return none
  let (env, result) := (← getEnv, (← getConstInfo name).type.getForallBody)
  let isLogic := [``Eq, ``Ne, ``Iff, ``Not, ``And, ``Or, ``Bool.true, ``Bool.false].contains name
  if isLogic || (result.isSort && !result.isProp) || isInstanceCore env name || wasOriginallyTheorem env name then return none
  if Identity.isCore env name then return some (hash name) else return some (hash (← Identity.digest name))

/-- The symbols in the terms, and which stands directly under which. An instance of a term has all of the term's. -/
def joints (terms : Array Expr) : MetaM (Array Nat) := do
  let mut found : Std.HashSet UInt64 := {}
  for call in terms.flatMap applications do
    let some parent ← symbol? call | continue
    found := found.insert parent
    for argument in call.getAppArgs, position in 0...* do
      if let some child ← symbol? argument then found := found.insert (mixHash (mixHash parent (hash position)) child)
  return found.toArray.map (·.toUInt32.toNat)

/-- The joints that a goal needs before `simp` or `grind` can use the lemma: those of its left side, if it has one. -/
def triggers (statement : Expr) : MetaM (Array Nat) := do
  let conclusion := statement.getForallBody.cleanupAnnotations
  let found ← joints #[(conclusion.iff? <|> conclusion.eq?.map (·.2)).elim conclusion (·.1)]
  if found.isEmpty then joints #[statement] else return found

private partial def sketch (e : Expr) : StateRefT (Array Name) MetaM String := withIncRecDepth do
  match e with
  | .mdata _ body | .proj _ _ body => sketch body
  | .forallE _ type body _ | .lam _ type body _ | .letE _ _ type body _ => return s!"[{← sketch type} {← sketch body}]"
  | .bvar index => return s!"{index}"
  | .lit (.natVal n) => return s!"#{n}"
  | .const name _ =>
    let result := (← getConstInfo name).type.getForallBody
    if result.isSort && !result.isProp then modifyGet fun types => ("type", types.push name) else return Identity.baseName name
  | .app .. =>
    let mut type := (e.getAppFn.constName?.bind (← getEnv).find?).elim default (·.type)
    let mut text ← sketch e.getAppFn
    for argument in e.getAppArgs do
      unless type.isForall && !type.binderInfo.isExplicit do text := s!"{text} {← sketch argument}"
      if type.isForall then type := type.bindingBody!
    return s!"({text})"
  | _ => return "_"

/-- A digest of how the statement is written, whatever its names mean and its types are; and those types, in order. -/
def outline (statement : Expr) : MetaM (String × Array Name) := do
  if (applications statement).size > 500 then return ("", #[])
  let (text, types) ← (sketch statement).run #[]
  return (Sha256.hex text, types)

end Swarm.Likeness
