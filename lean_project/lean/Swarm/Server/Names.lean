import Swarm.Server.Goal

/-! Gives every hypothesis a name that a proof can mention. -/

namespace Swarm
open Lean Elab Meta

/-- A name like `wanted` that is not in `taken`: `x`, then `y`, `z`, then `x1`. -/
def freshName (wanted : String) (taken : Array Name) : MetaM Name := do
  let families := [["x", "y", "z", "w"], ["xs", "ys", "zs", "ws"], ["a", "b", "c", "d"], ["n", "m", "k"], ["i", "j"]]
  let numbered := (List.range (taken.size + 20)).map fun i => s!"{wanted}{i + 1}"
  for option in wanted :: (families.find? (·.contains wanted)).getD [] ++ numbered do
    let name := Name.mkSimple option
    let isKeyword := (Parser.getTokenTable (← getEnv)).find? option |>.isSome
    if !taken.contains name && !isKeyword && (← resolveGlobalName name (enableLog := false)).isEmpty then return name
  return .mkSimple s!"{wanted}_{taken.size}"

/-- The conventional name for something of this type, unless `hint` says more. -/
def conventionalName (hint : Name) (type : Expr) : MetaM String := do
  let hint := hint.eraseMacroScopes.toString (escape := false)
  if ← isProp type then
    return if hint.startsWith "ih" || hint.endsWith "_ih" then "ih" else "h"
  let type ← whnfR type
  if type.isSort then return "α"
  if (← isClass? type).isSome then return "inst"
  let isPlain := hint.all fun c => c.isAlphanum || c == '_'
  if isPlain && hint.front.isAlpha && !["a", "x", "head", "tail"].contains hint && !hint.startsWith "a_" then return hint
  let some head := type.getAppFn.constName? | return if type.isForall then "f" else "x"
  let some (.inductInfo info) := (← getEnv).find? head | return "x"
  return if head == ``Nat then "n" else if head == ``Array || (info.isRec && info.numParams > 0) then "xs" else "x"

/-- Names the inaccessible hypotheses, as `rename_i` would with the returned names. -/
def nameHypotheses (goal : MVarId) (tag : Name) : MetaM (MVarId × Array Name) := goal.withContext do
  let locals ← visibleLocals
  let mut lctx ← getLCtx
  let mut taken := locals.map (·.userName)
  let mut names := #[]
  for decl in locals do
    if decl.userName.hasMacroScopes || (lctx.findFromUserName? decl.userName).any (·.fvarId != decl.fvarId) then
      -- The induction principle of `Nat` gives its hypothesis no name.
      let hint := if decl.userName.eraseMacroScopes == `a && (`succ).isSuffixOf tag then `ih else decl.userName
      let name ← freshName (← conventionalName (if ← isProp decl.type then hint else decl.userName) decl.type) taken
      lctx := lctx.setUserName decl.fvarId name
      taken := taken.push name
      names := names.push name
  let named ← mkFreshExprMVarAt (← instantiateLCtxMVars lctx) (← getLocalInstances) (← instantiateMVars (← goal.getType))
    .syntheticOpaque
  return (named.mvarId!, names)

/-- Holds the name of the declaration that a goal is in. In the file, any ending of that name is a recursive call. -/
def declaringOption : Name := `swarm.declaring

/-- How a proof in this scope can spell a constant. -/
def spell (name : Name) : MetaM String := do
  let declaring : Name := (← getOptions).get declaringOption .anonymous
  let isFree (short : Name) : MetaM Bool := return !short.isSuffixOf declaring && (← resolveLocalName short).isNone
  return toString ((← unresolveNameGlobal? name (filter := isFree)).getD (privateToUserName name))

/-- A term on one line, or nothing if Lean leaves part of it out. -/
def spellTerm (term : Expr) : MetaM (Option String) := do
  let text := (← ppExpr term).pretty (width := 100000)
  return if text.any (fun c => c == '⋯' || c == '✝' || c == '\n') then none else some text

/-- The same, in brackets if it needs them after a function. -/
def spellArgument (term : Expr) : MetaM (Option String) :=
  return (← spellTerm term).map fun text => if text.contains ' ' || text.startsWith "-" then s!"({text})" else text

end Swarm
