import Swarm.Export.Render
import Swarm.Offer.Induction
import Swarm.Offer.Logic

/-! What the rules of an inductive predicate offer: to prove the target, or to take a hypothesis apart. -/

namespace Swarm.Offer
open Lean Meta

/-- Whether the terms are built with different constructors at some place. -/
private partial def clash (pattern term : Expr) : MetaM Bool := do
  let (some (ours, parts), some (theirs, others)) := (← constructorApp'? pattern, ← constructorApp'? term) | return false
  pure (ours.name != theirs.name) <||> (parts.zip others).anyM fun (part, other) => clash part other

/-- The rules whose conclusion the proposition could be. -/
private def fittingRules (type : InductiveVal) (proposition : Expr) : MetaM (List Name) :=
  type.ctors.filterM fun rule => do
    forallTelescope (← getConstVal rule).type fun _ conclusion =>
      notM <| (conclusion.getAppArgs.zip proposition.getAppArgs).anyM fun (pattern, term) => clash pattern term

/-- Whether the rule's conclusion has all of its variables, so that applying it guesses nothing. -/
private def isDetermined (rule : Name) : MetaM Bool := do
  forallTelescope (← getConstVal rule).type fun xs conclusion =>
    xs.allM fun x => pure (conclusion.containsFVar x.fvarId!) <||> isProof x

private def onTarget (target : Expr) : MetaM (Array Choice) := do
  let some head := target.getAppFn.constName? | return #[]
  let some (.inductInfo type) := (← getEnv).find? head | return #[]
  if (List.lookup head connectives).isSome then return #[]
  (← fittingRules type target).toArray.mapM fun rule => return { kind := "constructor", slots := [("constructor", ← spell rule)] }

/-- A rule that alone can give its conclusion is an equivalence, by which `simp` computes the predicate like a function. -/
private def equivalence? (call : Expr) : MetaM (Option Choice) := do
  let env ← getEnv
  let some (.inductInfo type) := (call.getAppFn.constName?.filter (isOwn env)).bind env.find? | return none
  unless !call.hasLooseBVars && type.ctors.length > 1 && (← isProp call) do return none
  let [rule] ← fittingRules type call | return none
  unless ← isDetermined rule do return none
  forallTelescope (← getConstVal rule).type fun xs conclusion => do
    let premises ← (← xs.filterM (isProof ·)).mapM inferType
    let some last := premises.back? | return none
    unless (← fittingRules type conclusion).length == 1 do return none
    let statement ← mkForallFVars (← xs.filterM (notM <| isProof ·)) (mkIff conclusion (premises.pop.foldr mkAnd last))
    (← Export.printStatement statement).mapM fun text => return {
      kind := "equivalence", slots := [("name", s!"{Export.shortName type.name}_{Export.shortName rule}_iff"), ("statement", text)] }

private def onHypothesis (survey : Survey) (hypothesis : LocalDecl) : MetaM (Array Choice) := do
  let some type ← inductiveType? hypothesis.type | return #[]
  let isUsers := isOwn (← getEnv) type.name
  unless isUsers || (type.isRec && type.name != ``Nat.le) do return #[]
  let slots := [("hypothesis", toString hypothesis.userName)]
  let proposition ← whnfR hypothesis.type
  let indices := proposition.getAppArgs.extract type.numParams
  let built := indices.filter (!·.isFVar)
  let rules ← fittingRules type proposition
  if isUsers && type.ctors.length > 1 && rules.length ≤ 1 then
    return #[{ kind := "only_inversion", slots, penalty := if ← rules.anyM isDetermined then 1.5 else 0 }]
  let inversion : Choice := { kind := "inversion", slots, penalty := if built.isEmpty then 2 else 0 }
  unless type.isRec do return #[inversion]
  match built with
  | #[] => return #[inversion, {
    kind := "rule_induction", penalty := if isUsers then 0 else 1.5, slots := ("generalizing", ← varying survey hypothesis.toExpr) :: slots }]
  | #[index] =>
    let (true, some term) := (isUsers, ← spellTerm index) | return #[inversion]
    let taken := (← visibleLocals).map (·.userName)
    let names := [("name", toString (← freshName "index" taken)), ("equation", toString (← freshName "is_index" taken))]
    return #[inversion, { kind := "indexed_induction", slots := ("term", term) :: names ++ slots }]
  | _ => return #[inversion]

/-- `i ≤ j` or `i < j`, where the target has entries or recursive calls at both: it may go from `i` to `j` step by step. -/
private def onOrder (env : Environment) (survey : Survey) (hypothesis : LocalDecl) : Array Choice := Id.run do
  let order := hypothesis.type.cleanupAnnotations
  unless [``LT.lt, ``LE.le].any (order.isAppOfArity · 4) && (order.getArg! 0).isConstOf ``Nat && order.appArg!.isFVar do return #[]
  let (low, high) := (order.getArg! 2, order.appArg!)
  let reads (calls : Array Expr) (test : Expr → Bool) := (calls.filterMap read?).any (test ·.2)
  let isNext (index : Expr) := index.isAppOfArity ``HAdd.hAdd 6 && (index.getArg! 4).isBVar && index.appArg!.nat? == some 1
  let recurses (x : Expr) := survey.inTarget.any fun call => (survey.vocabulary.find? call).isSome && recursionArgument? env call == some x
  let slots := [("hypothesis", toString hypothesis.userName)]
  if #[low, high].all (fun x => x.isFVar && reads survey.inTarget (· == x)) && reads survey.inHypotheses isNext then
    return #[{ kind := "distance", slots }]
  return if recurses high && low.isFVar && low.occurs survey.target then #[{ kind := "distance", slots, penalty := 1.3 }] else #[]

def rules (survey : Survey) : MetaM Offer := do
  let env ← getEnv
  let (forced, others) := (← survey.hypotheses.flatMapM (onHypothesis survey)).partition (·.kind == "only_inversion")
  let isPredicate ← survey.target.getAppFn.constName?.filter (isOwn env) |>.elim (pure false) isInductivePredicate
  let equivalence? ← (survey.inTarget ++ survey.inHypotheses).findSomeM? equivalence?
  return {
    traits := traitsOf [("predicate", isPredicate)]
    choices := (← onTarget survey.target) ++ equivalence?.toArray ++ forced.take 1 ++ others ++ survey.hypotheses.flatMap (onOrder env survey) }

end Swarm.Offer
