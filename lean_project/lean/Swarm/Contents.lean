import Swarm.Contents.Guesses
import Swarm.Export.Terms
import Swarm.Server.Session

/-! The laws of a goal's functions in terms of `List`: as guesses for the lab, and as text once it has chosen. -/

namespace Swarm.Contents
open Lean Meta

/-- With what the rules of its inductive predicates mention. -/
private partial def closed (vocabulary : Vocabulary) : MetaM Vocabulary := do
  let names := vocabulary.constants.toArray
  let rules ← (← names.filterM isInductivePredicate).flatMapM fun name => do
    (← getConstInfoInduct name).ctors.toArray.mapM fun rule => return (← getConstVal rule).type
  let wider ← Vocabulary.of (names.map (.const · []) ++ rules)
  if wider.constants.size > names.size then closed wider else return vocabulary

/-- The measures that the goal's types lack. -/
def missing (_ : Json) (goal : MVarId) : MetaM Json := do
  let vocabulary ← closed (← Survey.of goal).vocabulary
  let own ← Measures.of (← ownMeasures vocabulary)
  let sources ← (vocabulary.constants.toArray.filter (!own.contains ·)).filterMapM definition?
  let laws := sources.filterMap fun source => source.injective.map fun statement =>
    json% { name: $(source.name ++ "_inj"), statement: $statement, kind: "injective", proof: "injective" }
  return json% { measures: $(sources.map fun source => (source.name, source.text)), laws: $laws }

/-- The functions and predicates that `simp` cannot just unfold, each after those that it uses. -/
private def subjects (vocabulary : Vocabulary) (measures : Measures) : MetaM (Array Name) := do
  let functions := (vocabulary.definitions.filter fun each => each.isRecursive || !each.matched.isEmpty).map (·.name)
  let predicates ← vocabulary.constants.toArray.filterM fun name => isInductivePredicate name <&&> return !isClass (← getEnv) name
  let depths ← ((functions ++ predicates).filter (!measures.values.contains ·)).mapM fun name =>
    return ((← closed (← Vocabulary.of #[.const name []])).constants.size, name)
  return (depths.toList.mergeSort (·.1 ≤ ·.1)).toArray.map (·.2)

/-- Stands for any universe, until the statement is text. -/
private def anyUniverse := `any_universe

/-- Runs `action` with a variable for each argument. Structures are called `a` and `b`, as in the other laws. -/
private def withCall (measures : Measures) (function : Name) (action : Array Expr → Expr → MetaM α) : MetaM α := withLCtx {} {} do
  let head := Expr.const function ((← getConstVal function).levelParams.map fun _ => .param anyUniverse)
  forallTelescope (← inferType head) fun xs _ => do
    let mut (context, taken) := (← getLCtx, #[`y])
    for x in xs do
      let (type, userName) := (← inferType x, ← x.fvarId!.getUserName)
      let isStructure := (← inferType (← measures.read x)).isAppOf ``List
      let name ← freshName (← if isStructure then pure "a" else if userName.hasMacroScopes then conventionalName userName type else pure userName.toString) taken
      (context, taken) := (context.setUserName x.fvarId! name, taken.push name)
    withLCtx' context (action xs (mkAppN head xs))

private def onEachSubject (params : Json) (goal : MVarId) (action : Nat → Array Expr → Expr → Array (Array Guess) → MetaM (Array Json)) : MetaM Json := do
  let vocabulary ← closed (← Survey.of goal).vocabulary
  let defined ← (← ofExcept (params.getObjValAs? (Array String) "measures")).mapM (realizeGlobalConstNoOverloadCore ·.toName)
  let measures ← Measures.of (defined ++ (← ownMeasures vocabulary))
  let relations ← vocabulary.definitions.mapM (mkConstWithFreshMVarLevels ·.name)
  let replies ← (← subjects vocabulary measures).mapIdxM fun number function => withCall measures function fun xs call => do
    let values ← xs.filterM fun x => return !(← Export.isStatic (← x.fvarId!.getDecl)) && !(← isProof x)
    action number xs call (← guesses measures relations values call <|> pure #[])
  return .arr replies.flatten

/-- For each function, its guesses as the claims of a goal. -/
def probe (params : Json) (goal : MVarId) : MetaM Json := do
  let known ← IO.mkRef (← ofExcept (params.getObjValAs? (Array String) "known"))
  onEachSubject params goal fun _ _ _ groups => do
    let trivial ← mkFreshExprMVar (some (.const ``True []))
    let exported ← Export.exportGoal (json% { known: $(← known.get) }) trivial.mvarId! (claims := groups.map (·.map (·.statement)))
    for function in ← ofExcept (exported.getObjValAs? (Array (Array Json)) "functions") do
      known.modify (·.push (function[0]!.getStr?.toOption.getD ""))
    return #[exported]

/-- `chosen` has, for each function, the group and the place of each guess that held. -/
def laws (request : Request) : IO Json := do
  let saved ← request.goal
  query (request := request) fun params goal => do
    let chosen ← ofExcept (params.getObjValAs? (Array (Array (Nat × Nat))) "chosen")
    onEachSubject params goal fun number xs call groups => (chosen.getD number #[]).filterMapM fun (group, place) => do
      let some guess := groups[group]?.bind (·[place]?) | return none
      let function := call.getAppFn.constName!
      let short := Export.shortName function
      return some <| json% {
        name: $(if ["eq", "sublist"].contains guess.topic then s!"{short}_{guess.topic}" else s!"{guess.topic}_{short}"),
        statement: $((← printStatement saved.scope (← mkForallFVars xs guess.statement)).replace anyUniverse.toString "_"),
        kind: $(guess.kind), function: $(← spell function), order: $((← guess.order?.bindM (spellTerm ·)).getD ""),
        proof: $(if ← isInductivePredicate function then "predicate" else if guess.kind == "permutation" then "permutation" else "contents") }

end Swarm.Contents
