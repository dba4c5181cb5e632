import Lean

/-! The premises of a script that its proof did not use. Leaving them out nearly always works, and is checked. -/

namespace Swarm.Idle
open Lean Elab Meta

private partial def ofKind (kind : SyntaxNodeKind) (stx : Syntax) : Array Syntax :=
  if stx.isOfKind kind then #[stx] else stx.getArgs.flatMap (ofKind kind)

/-- `simp` leaves this in the info tree for its linter. -/
private def ofSimp (trees : PersistentArray InfoTree) : Array (Syntax × Bool) :=
  trees.foldl (init := #[]) fun found tree => tree.foldInfo (init := found) fun _ info found =>
    match info with
    | .ofCustomInfo { stx, value } => found ++ (value.get? Tactic.UnusedSimpArgsInfo).elim #[] ((Tactic.getSimpParams ⟨stx⟩).zip ·.mask)
    | _ => found

/-- `grind` leaves a theorem's name in the proof, and a definition's equations. -/
private def ofGrind (script : Syntax) (mentioned : NameSet) : MetaM (Array (Syntax × Bool)) := do
  let unfolded := mentioned.toList.filterMap fun name => match name with
    | .str definition suffix => if isEqnLikeSuffix suffix then some (privateToUserName definition) else none
    | _ => none
  (ofKind ``Parser.Tactic.grindParam script).mapM fun parameter => do
    let #[ident] := ofKind identKind parameter | return (parameter, true)
    let some [(name, [])] ← observing? (resolveGlobalName ident.getId) | return (parameter, true)
    if (← getConstInfo name).isDefinition then return (parameter, unfolded.contains (privateToUserName name))
    return (parameter, mentioned.contains name || (← isInductive name))

/-- The `<;>` of a last tactic that found no goal left. -/
private def ofEnding (script : Syntax) (trees : PersistentArray InfoTree) : Array (Syntax × Bool) :=
  (ofKind ``Parser.Tactic.«tactic_<;>_» script).filter (·.getTailPos? == script.getTailPos?) |>.map fun chain =>
    (chain[1], trees.any fun tree => (tree.findInfo? (·.stx.getRange? == chain[2].getRange?)).isSome)

/-- As they are written in `text`. `mentioned` are the constants of the proof. -/
def premises (text : String) (script : Syntax) (mentioned : NameSet) : MetaM (Array String) := do
  let all := (ofSimp (← getInfoTrees) ++ (← ofGrind script mentioned) ++ ofEnding script (← getInfoTrees)).filterMap fun (stx, isUsed) =>
    stx.getRange?.map fun range => (String.Pos.Raw.extract text range.start range.stop, isUsed)
  return (all.filter fun (premise, _) => !all.contains (premise, true)).map (·.1) |>.toList.eraseDups.toArray

end Swarm.Idle
