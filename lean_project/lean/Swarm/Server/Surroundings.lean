import Swarm.Server.Document
import Swarm.Repair.Pieces

/-! What the declaration around a hole gives to its proof, or forbids it. -/

namespace Swarm
open Lean Elab Meta

private def Gap.changed (gap : Gap) (change : NamedGoal → MVarId → MetaM (MVarId × Array String)) : IO (Gap × Array String) := do
  let changed ← gap.goals.mapM fun named => named.goal.run {} fun id => do
    let (id, notes) ← change named id
    return ({ named with goal := ← Goal.save named.goal.scope id }, notes)
  return ({ gap with goals := changed.map (·.1) }, (changed[0]?.map (·.2)).getD #[])

private def binderNames : Expr → List Name
  | .forallE name _ body _ => name :: binderNames body
  | _ => []

/-- Which section variables the declaration has. Lean forgets an example, so there its text must tell. -/
private def takenIn? (gap : Gap) (command : Command) : Option (Name → Bool) :=
  match gap.owner >>= command.env.findConstVal? with
  | some info => if wasOriginallyTheorem command.env info.name then none else some (binderNames info.type).contains
  | none => if command.name != "example" then none
    else some fun name => (command.stx.find? fun part => part.isIdent && part.getId.getRoot == name).isSome

/--
A definition or an example takes in each section hypothesis that its body uses, so a proof must do without those that
it has not.
-/
def Gap.withoutSpareHypotheses (gap : Gap) (command : Command) : IO (Gap × Array String) := do
  let count := command.before.state.scopes.head!.varUIds.size
  if count == 0 then return (gap, #[])
  let some isTakenIn := takenIn? gap command | return (gap, #[])
  gap.changed fun _ goal => do
    let mut (goal, cleared) := (goal, #[])
    for decl in (← getLCtx).foldl (init := #[]) Array.push |>.filter (·.index < count) |>.reverse do
      let isNamed := command.before.state.scopes.head!.varDecls.any fun binder =>
        binder.raw[1].getArgs.any (·.getId == decl.userName)
      if isNamed && !isTakenIn decl.userName && (← isProp decl.type) then
        let without ← goal.tryClear decl.fvarId
        if without != goal then (goal, cleared) := (without, cleared.push (toString decl.userName))
    return (goal, cleared)

/-- The variables of the pattern's own type that it is built from. -/
private def fields (pattern : Expr) : MetaM (Array Expr) := do
  let isPattern := (← isConstructorApp pattern) || (pattern.isAppOfArity ``HAdd.hAdd 6 && pattern.appArg!.nat?.isSome)
  let type ← inferType pattern
  if isPattern then pattern.getAppArgs.filterM fun part => pure part.isFVar <&&> do isDefEq (← inferType part) type else pure #[]

/-- The statement at each smaller argument, if the goal is the statement at some patterns. -/
private def smallerInstances (statement target : Expr) : MetaM (Array Expr) := withNewMCtxDepth do
  let taken := statement.getForallArity - target.getForallArity
  let (arguments, _, body) ← forallMetaBoundedTelescope statement taken
  unless ← withReducible (isDefEq body target) do return #[]
  let arguments ← arguments.mapM instantiateMVars
  let found ← arguments.zipIdx.flatMapM fun (argument, index) => do
    (← fields argument).mapM fun field => instantiateForall statement ((arguments.take index).push field)
  return found.filter (!·.hasMVar)

/-- In an arm of a theorem's `match`, the theorem itself holds for what is smaller. Gives the `have`s that say so. -/
def Gap.withRecursion (gap : Gap) (command : Command) : IO (Gap × Array String) := do
  let some info := gap.owner >>= command.env.findConstVal? | return (gap, #[])
  let around := (Repair.pathTo command.stx gap.start gap.stop).map (·.getKind)
  let isArm := around.contains ``Parser.Term.matchAlt && !around.any [``Parser.Tactic.induction, ``Parser.Tactic.funInduction].contains
  unless isArm && gap.goals.size == 1 && wasOriginallyTheorem command.env info.name do return (gap, #[])
  gap.changed fun named goal => do
    -- A matcher in the statement may not exist yet at the hole.
    unless info.type.getUsedConstants.all (← getEnv).contains do return (goal, #[])
    let mut (goal, lines) := (goal, #[])
    for statement in ← smallerInstances info.type (← instantiateMVars (← goal.getType)).cleanupAnnotations do
      let locals ← goal.withContext visibleLocals
      let isKnown := locals.any fun decl =>
        decl.type == statement || (named.names.contains decl.userName && statement.containsFVar decl.fvarId)
      let (some text, false) := (← spellTerm statement, isKnown) | continue
      let name ← freshName "ih" (locals.map (·.userName))
      goal := (← (← goal.assert name statement (← mkSorry statement true)).intro1P).2
      lines := lines.push s!"have {name} : {text} := by apply {privateToUserName info.name}"
    return (goal, lines)

private partial def opens (text : String) (stx : Syntax) : String :=
  if !stx.isOfKind ``Parser.Command.in then "" else
  let own := Repair.slice text (Repair.startOf stx[0]) (Repair.stopOf stx[0])
  (if stx[0].isOfKind ``Parser.Command.open then s!"{own} in\n" else "") ++ opens text stx[2]

/-- The `open … in` lines of the command that the scope is in. -/
def Document.opensAt (document : Document) (scope : Scope) : String :=
  (document.commands.find? (·.before.parser.pos == scope.before.parser.pos)).elim "" (opens document.input.fileMap.source ·.stx)

end Swarm
