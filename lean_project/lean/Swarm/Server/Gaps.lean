import Swarm.Server.Names

/-! Finds the `sorry`s of elaborated syntax, with their goals. -/

namespace Swarm
open Lean Elab Meta

/-- What may be written in place of a `sorry`. -/
inductive Form
  /-- A tactic that is all of a declaration's `by` block. -/
  | proof
  /-- A tactic that starts its block or its line, and has a single goal before it. -/
  | block
  /-- Any other tactic. -/
  | inline
  /-- A term that is all of a declaration's value. -/
  | value
  /-- A term that its surroundings delimit. -/
  | delimited
  /-- Any other term. -/
  | term
  deriving ToJson, BEq, Inhabited

structure NamedGoal where
  goal : Goal
  /-- For `rename_i`. -/
  names : Array Name
  tag : Name := .anonymous

structure Gap where
  start : Nat
  stop : Nat
  form : Form
  /-- The declaration that it is in. -/
  owner : Option Name := none
  goals : Array NamedGoal := #[]
  /-- Why no proof can fill it. -/
  obstacle : Option String := none

private def isSorryTactic (stx : Syntax) : Bool :=
  stx.isOfKind ``Parser.Tactic.tacticSorry || stx.isOfKind ``Parser.Tactic.tacticAdmit

def isSorry (stx : Syntax) : Bool :=
  isSorryTactic stx || stx.isOfKind ``Parser.Term.sorry

private def delimiters : List Name :=
  open Parser.Term in [``paren, ``anonymousCtor, ``structInstFieldDef, ``letIdDecl, ``matchAlt, ``calcStep, ``calcFirstStep]

/-- `around` is the enclosing nodes, innermost first, less the lists. -/
private def formOf (text : FileMap) (stx : Syntax) (around : List Syntax) : Form :=
  let kinds := around.map (·.getKind)
  if !isSorryTactic stx then
    if kinds.head? == some ``Parser.Command.declValSimple then .value
    else if kinds.head?.any delimiters.contains then .delimited else .term
  else match around with
    | block :: _ =>
      let column (stx : Syntax) := stx.getPos?.map (text.toPosition · |>.column)
      if !block.isOfKind ``Parser.Tactic.tacticSeq1Indented || column block != column stx then .inline
      else if kinds[3]? == some ``Parser.Command.declValSimple && block[0].getNumArgs == 1 then .proof
      else .block
    | [] => .inline

private partial def written (text : FileMap) (stx : Syntax) (around : List Syntax := []) : Array Gap :=
  if stx.isQuot then #[]
  else if let (true, some range) := (isSorry stx, stx.getRange?) then
    #[{ start := range.start.byteIdx, stop := range.stop.byteIdx, form := formOf text stx around }]
  else
    let parts := if stx.isOfKind choiceKind then #[stx[0]] else stx.getArgs
    parts.flatMap (written text · (if stx.isOfKind nullKind then around else stx :: around))

/-- A copy of the goal that cannot mention the declaration being proved, or why it cannot be proved. -/
def isolate (scope : Scope) (goal : MVarId) : MetaM (Except String NamedGoal) := do
  let tag ← goal.getTag
  let decl ← goal.getDecl
  let copy := (← mkFreshExprMVarAt decl.lctx decl.localInstances decl.type .syntheticOpaque).mvarId!
  let recursive := decl.lctx.foldl (init := #[]) fun ids d => if d.isImplementationDetail then ids.push d.fvarId else ids
  let copy ← copy.tryClearMany recursive
  let closed ← closedType copy
  unless ← copy.withContext (isProp decl.type) do return .error "it stands for data, not for a proof"
  if closed.hasExprMVar then return .error "its goal has parts that Lean has not determined"
  if closed.hasSyntheticSorry then return .error "its goal has an error"
  let used := (collectLevelParams {} closed).params
  setMCtx ((← getMCtx).levelMVarToParam used.contains (fun _ => false) closed).mctx
  let (named, names) ← nameHypotheses copy tag
  return .ok { goal := ← Goal.save scope named, names, tag }

/-- What was in force at a `sorry`. An info tree's own context is from later, and may hold the finished theorem. -/
structure Site where
  env : Environment
  options : Options
  openDecls : List OpenDecl
  deriving TypeName

private def elabSorryWithSite : Term.TermElab := fun stx expectedType? => do
  let site : Site := { env := ← getEnv, options := ← getOptions, openDecls := ← getOpenDecls }
  pushInfoLeaf (.ofCustomInfo { stx, value := .mk site })
  Term.elabSorry stx expectedType?

initialize Term.termElabAttribute.addBuiltin ``Parser.Term.sorry ``Term.elabSorry elabSorryWithSite

/-- The last for each position, since it has all the constants of the earlier ones. -/
private def sites (trees : PersistentArray InfoTree) : Std.HashMap Nat Site :=
  trees.foldl (init := {}) fun found tree => tree.foldInfo (init := found) fun _ info found => Id.run do
    let .ofCustomInfo { stx, value } := info | found
    let (some position, some site) := (stx.getPos?, value.get? Site) | found
    found.insert position.byteIdx site

private structure Sighting where
  context : ContextInfo
  goal : MetaM MVarId
  /-- Other goals are waiting behind it. -/
  crowded := false

private def sightings (trees : PersistentArray InfoTree) : Std.HashMap Nat (Array Sighting) :=
  trees.foldl (init := {}) fun found tree => tree.foldInfo (init := found) fun context info found =>
    let sighting? : Option Sighting := match info with
      | .ofTacticInfo info => match info.goalsBefore with
        | goal :: others => if isSorryTactic info.stx then some { context, goal := pure goal, crowded := !others.isEmpty } else none
        | [] => none
      | .ofTermInfo info =>
        let goal := withLCtx' info.lctx do
          let locals := info.lctx.decls.toList.filterMap id
          withLocalInstances locals do return (← mkFreshExprSyntheticOpaqueMVar (← inferType info.expr)).mvarId!
        if info.stx.isOfKind ``Parser.Term.sorry && info.expr.hasSorry then some { context, goal } else none
      | _ => none
    match sighting?, info.stx.getHeadInfo with
    | some sighting, .original (pos := pos) .. => found.alter pos.byteIdx fun old => some ((old.getD #[]).push sighting)
    | _, _ => found

/-- `base?` is for gaps in a candidate, whose environment has more than the file's. -/
def findGaps (before : Frontend.Point) (text : FileMap) (stx : Syntax) (trees : PersistentArray InfoTree)
    (base? : Option Environment := none) : IO (Array Gap) := do
  let (sighted, sites) := (sightings trees, sites trees)
  (written text stx).filterMapM fun gap => do
    let (some sightings, some site) := (sighted[gap.start]?, sites[gap.start]?)
      -- One that no goal reaches must still be written out of a candidate.
      | return if base?.isSome then some gap else none
    let mut gap := gap
    let mut seen : Array Expr := #[]
    for { context, goal, crowded } in sightings do
      let env := site.env.setExporting false
      let owner := if base?.isNone then context.parentDecl?.map privateToUserName else none
      let options := owner.elim site.options (site.options.set declaringOption)
      let scope := { site with before, options, currNamespace := context.currNamespace, base := base?.getD env : Scope }
      let result ← scope.run { env, ngen := context.ngen } context.mctx {} do
        match ← isolate scope (← goal) with
        | .ok named => return Except.ok (named, ← closedType named.goal.id)
        | .error obstacle => return .error obstacle
      gap := { gap with owner := context.parentDecl?, form := if crowded then .inline else gap.form }
      match result with
      | .error obstacle => gap := { gap with obstacle }
      | .ok (named, closed) => unless seen.contains closed do
        seen := seen.push closed
        gap := { gap with goals := gap.goals.push named }
    return some (if gap.obstacle.isSome then { gap with goals := #[] } else gap)

end Swarm
