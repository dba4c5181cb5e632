import Swarm.Server.Vocabulary

/-! The definitions and earlier theorems that tactics may be given. -/

namespace Swarm.Offer
open Lean Meta

/-- The operations to unfold so that the user's own instances show their definitions. -/
private def methods (survey : Survey) : MetaM (Array Name) := do
  let env ← getEnv
  let instances := survey.vocabulary.instances.filter (!env.isProjectionFn ·)
  let mut names := #[]
  for call in survey.inTarget ++ survey.inHypotheses do
    let some name := call.getAppFn.constName? | continue
    let some projection := env.getProjectionFnInfo? name | continue
    let some argument := call.getAppArgs[projection.numParams]? | continue
    let constants := argument.getUsedConstants
    -- Inside an instance that is being declared, its operations are spelled out.
    let isLiteral (e : Expr) := e.getAppFn.constName?.any fun name => env.isConstructor name && isClass env name.getPrefix
    unless constants.any instances.contains || (#[argument] ++ argument.getAppArgs).any isLiteral do continue
    names := names.push name
    for constant in constants do
      let some class_ := (← getConstInfo constant).type.getForallBody.getAppFn.constName? | continue
      unless isClass env class_ && isStructure env class_ && (isOwn env constant || env.isConstructor constant) do continue
      if let #[field] := getStructureFields env class_ then names := names.push (class_ ++ field)
  return names.toList.eraseDups.toArray

/-- Definitions of other libraries that the target names. They are unfolded one at a time, and late. -/
private def imported (survey : Survey) : MetaM (Array Choice) := do
  let env ← getEnv
  let names := survey.target.getUsedConstants.filter fun name => !isOwn env name && !(moduleOf? env name).any isCoreModule
  names.filterMapM fun name => do
    (← definition? name).mapM fun _ => return { kind := "imported_definition", slots := [("definition", ← spell name)] }

/-- The library's lemmas that say when one of the goal's searches finds something, which `simp` does not use unasked. -/
private def characterisations (survey : Survey) : MetaM (Array String) := do
  let env ← getEnv
  let functions := ((survey.inTarget ++ survey.inHypotheses).filterMap (·.getAppFn.constName?)).toList.eraseDups.toArray
  let searches := functions.filter fun name => [``List, ``Array].contains name.getPrefix
  (searches.flatMap fun name => #["_eq_some_iff", "_eq_some_iff_getElem", "_eq_none_iff", "_eq_none"].map name.appendAfter)
    |>.filter env.contains |>.mapM spell

/-- The library's equations for a function on `x :: xs` that `simp` does not use unasked, since they branch. -/
private def consEquations (survey : Survey) : MetaM (Array String) := do
  let onCons := (survey.inTarget ++ survey.inHypotheses).filter (·.getAppArgs.back?.any (·.isAppOf ``List.cons))
  #[(``List.count, ``List.count_cons), (``List.countP, ``List.countP_cons), (``List.takeWhile, ``List.takeWhile_cons),
    (``List.dropWhile, ``List.dropWhile_cons)].filterMapM fun (function, equation) =>
    if onCons.any (·.isAppOf function) then spell equation else pure none

/-- What `simp` needs to follow a recursion that builds lists, in a claim about every pair of their elements. -/
private def appendEquations (survey : Survey) : MetaM (Array String) := do
  let appends := survey.vocabulary.definitions.any fun definition =>
    definition.isRecursive && (definition.body.find? (·.isConstOf ``HAppend.hAppend)).isSome
  [(``List.Pairwise, ``List.pairwise_append), (``List.Nodup, ``List.nodup_append)].toArray.filterMapM fun (claim, equation) =>
    if appends && survey.inTarget.any (·.isAppOf claim) then spell equation else pure none

/-- The library's recursive functions in the goal whose equations `grind` does not use unasked. -/
private def unknownToGrind (survey : Survey) : MetaM (Array String) :=
  let onCons := (survey.inTarget ++ survey.inHypotheses).filter (·.getAppArgs.any fun e => e.isAppOf ``List.cons || e.isAppOf ``List.nil)
  #[``List.takeWhile, ``List.dropWhile, ``List.zipWith, ``List.isPrefixOf, ``List.isSublist, ``List.intersperse, ``List.dropLast]
    |>.filter (fun function => onCons.any (·.isAppOf function)) |>.mapM spell

/-- The rules of a predicate that have no premises. -/
private def baseRules (predicate : Name) : MetaM (Array String) := do
  let rules ← (← getConstInfoInduct predicate).ctors.toArray.filterM fun rule => do
    forallTelescope (← getConstVal rule).type fun xs _ => xs.allM (notM <| isProof ·)
  rules.mapM spell

/--
A function that matches on what a recursion returns, as a smart constructor does. Unfolded there it is stuck, and no
lemma about it applies.
-/
private def isBuilder (env : Environment) (survey : Survey) (definition : Definition) : Bool :=
  let inspects (test : Expr → Bool) (call : Expr) :=
    call.isAppOf definition.name && definition.matched.any (call.getAppArgs[·]?.any test)
  let computes := (survey.inTarget ++ survey.inHypotheses).any fun call => call.isAppOf definition.name &&
    !inspects (fun argument => !argument.isFVar && !argument.getAppFn.constName?.any env.isConstructor) call
  !definition.isRecursive && !computes && survey.vocabulary.definitions.any fun caller =>
    caller.isRecursive && (applications caller.body).any (inspects (·.isAppOf caller.name))

def definitions (survey : Survey) : MetaM Offer := do
  let (builders, all) := survey.vocabulary.definitions.partition (isBuilder (← getEnv) survey)
  let spelled (definitions : Array Definition) := definitions.mapM (spell ·.name)
  let named (terms : Array Expr) := all.filter fun definition => terms.any (·.getUsedConstants.contains definition.name)
  let inTarget := named #[survey.target]
  let unfoldings ← (inTarget.filter (·.isRecursive)).mapM fun definition => return {
    kind := "recursive_definition", slots := [("definition", ← spell definition.name)]
    penalty := if definition.loops then 0 else 2 : Choice }
  let visible := named (#[survey.target] ++ survey.hypotheses.map (·.type))
  let methods ← (← methods survey).mapM spell
  -- `grind` takes an inductive predicate to mean its rules, and cases on it.
  let predicates ← survey.vocabulary.constants.toArray.filterM fun name =>
    isInductivePredicate name <&&> return !isClass (← getEnv) name
  let rules := (← consEquations survey) ++ (← appendEquations survey) ++ (← predicates.flatMapM baseRules)
  return {
    traits := traitsOf [
      ("definitions", !all.isEmpty), ("recursive", all.any (·.isRecursive)),
      ("wrappers", (visible.any fun d => !d.isRecursive && d.matched.isEmpty) || !methods.isEmpty)]
    lists := #[
      ("definitions", (← spelled (all.filter (!·.loops))) ++ methods ++ rules),
      -- `grind` refuses reducible definitions, which it unfolds by itself.
      ("equations", (← spelled (← all.filterM fun d => return !(← isReducible d.name))) ++ (← predicates.mapM spell)
        ++ (← unknownToGrind survey)),
      ("builders", ← spelled (builders.filter fun builder => (survey.inTarget ++ survey.inHypotheses).any (·.isAppOf builder.name))),
      ("undefined", ← spelled (← all.filterM fun d => lambdaTelescope d.body fun _ body => pure body.isSorry)),
      ("characterisations", ← characterisations survey),
      ("wrappers", (← spelled (all.filter fun d => !d.isRecursive && d.matched.isEmpty)) ++ methods)]
    choices := unfoldings ++ (← imported survey) }

/-- More than this would drown the tactics that are given them. -/
private def maxTheorems := 24

/-- The laws of the user's classes that the goal assumes. -/
private def classLaws : MetaM (Array Name) := do
  let env ← getEnv
  let classes := (← getLocalInstances).map (·.className) |>.filter fun name => isOwn env name && isStructure env name
  let fields := classes.flatMap fun name => (getStructureFieldsFlattened env name false).filterMap fun field =>
    (findField? env name field).bind (getProjFnForField? env · field)
  fields.toList.eraseDups.toArray.filterM fun field => do isProp (← getConstVal field).type

/-- The file's earlier theorems about the goal's constants, the proved and the unproved apart. -/
def theorems (index : NameMap (Array Name)) (before : Environment) (isUnproved : Name → MetaM Bool) (survey : Survey) :
    MetaM Offer := do
  let env ← getEnv
  let constants := survey.vocabulary.constants
  let mut found : Array Name := #[]
  for subject in .anonymous :: constants.toList do
    let all := index.getD subject #[]
    let visible := (List.range (all.size.log2 + 1)).foldr (init := 0) fun bit count =>
      if all[count + 2 ^ bit - 1]?.any before.containsOnBranch then count + 2 ^ bit else count
    for name in all.extract (visible - maxTheorems) visible do
      let isAboutGoal := (← getConstVal name).type.getUsedConstants.all fun c =>
        !isOwn env c || constants.contains c || (env.find? c matches some (.ctorInfo _)) || (privateToUserName c).isInternalDetail
      if isAboutGoal && !found.contains name then found := found.push name
  found := (← classLaws) ++ found.extract (found.size - maxTheorems)
  let unproved ← found.filterM isUnproved
  return { lists := #[("theorems", ← (found.filter (!unproved.contains ·)).mapM spell), ("unproved", ← unproved.mapM spell)] }

end Swarm.Offer
