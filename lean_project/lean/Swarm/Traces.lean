import Lean

/-! The tactics of an elaborated command, each with the goals around it and the constants that it names. -/

namespace Swarm.Traces
open Lean Elab

structure Mention where
  start : Nat
  stop : Nat
  name : String
  module : String
  /-- Line and column of the name where it is declared, and of that name's end. Empty for a generated constant. -/
  place : Array Nat
  deriving ToJson

structure Tactic where
  start : Nat
  stop : Nat
  before : String
  after : String
  mentions : Array Mention
  deriving ToJson

private def written? (stx : Syntax) : Option (Nat × Nat) := do
  let .original .. := stx.getHeadInfo | none
  let range ← stx.getRange? (canonicalOnly := true)
  return (range.start.byteIdx, range.stop.byteIdx)

/-- The ranges of the tactics that stand in a sequence: the steps that an author sees. -/
private partial def steps (stx : Syntax) : Array (Nat × Nat) :=
  let own := if stx.isOfKind ``Parser.Tactic.tacticSeq1Indented then stx[0].getSepArgs.filterMap written? else #[]
  own ++ stx.getArgs.flatMap steps

private def mention? (context : ContextInfo) (info : TermInfo) : IO (Option Mention) := do
  let (some (start, stop), some name, true) := (written? info.stx, info.expr.constName?, info.stx.isIdent) | return none
  let place := (← context.runCoreM (findDeclarationRanges? name)).elim #[] fun { selectionRange := range, .. } =>
    #[range.pos.line, range.pos.column, range.endPos.line, range.endPos.column]
  let module := (context.env.getModuleIdxFor? name).elim "" (toString context.env.header.moduleNames[·.toNat]!)
  return some { start, stop, name := toString (privateToUserName name), module, place }

def ofCommand (stx : Syntax) (trees : PersistentArray InfoTree) : IO (Array Tactic) := do
  let infos := trees.foldl (init := #[]) fun all tree => tree.foldInfo (fun context info => (·.push (context, info))) all
  let mentions ← infos.filterMapM fun | (context, .ofTermInfo info) => mention? context info | _ => pure none
  (steps stx).filterMapM fun (start, stop) => do
    let some (context, .ofTacticInfo info) := infos.find? fun (_, info) =>
      info matches .ofTacticInfo _ && written? info.stx == some (start, stop) && !info.stx.isOfKind nullKind
        && ![``Parser.Tactic.tacticSeq, ``Parser.Tactic.tacticSeq1Indented].contains info.stx.getKind
      | return none
    let state (mctx : MetavarContext) (goals : List MVarId) : IO String := do
      let shown ← { context with mctx }.runMetaM {} <| goals.mapM (toString <$> Meta.ppGoal ·)
      return if goals.isEmpty then "no goals" else "\n\n".intercalate shown
    return some {
      start, stop, mentions := mentions.filter fun mention => start ≤ mention.start && mention.stop ≤ stop
      before := ← state info.mctxBefore info.goalsBefore, after := ← state info.mctxAfter info.goalsAfter }

end Swarm.Traces
