import Swarm.Loop.Shape

/-! The inductions, case splits and generalisations that a goal's recursion suggests. -/

namespace Swarm.Offer
open Lean Elab Meta

def inductiveType? (type : Expr) : MetaM (Option InductiveVal) := do
  let some head := (← whnfR type).getAppFn.constName? | return none
  let some (.inductInfo info) := (← getEnv).find? head | return none
  return info

/-- The arguments that keep a call from computing. -/
private def blockers (env : Environment) (vocabulary : Vocabulary) (call : Expr) : Array Expr :=
  match vocabulary.find? call with
  | some definition => (definition.recursesOn.toArray ++ definition.matched).filterMap (call.getAppArgs[·]?)
  | none => discriminants env call

/-- The argument on which a call recurses, for the user's functions and the library's. -/
def recursionArgument? (env : Environment) (call : Expr) : Option Expr := do
  if call.isAppOfArity ``HAppend.hAppend 6 then return call.appFn!.appArg!
  if call.isAppOfArity ``HPow.hPow 6 then return call.appArg!
  call.getAppArgs[(← Structural.eqnInfoExt.find? env (← call.getAppFn.constName?)).recArgPos]?

/-- Whether some pattern of the definition looks beneath a constructor, as `x :: y :: rest` does. -/
private def looksDeep (env : Environment) (definition : Definition) : Bool :=
  (applications definition.body).any fun call => (patternsOf env call).flatten.any fun pattern =>
    pattern.getAppArgs.any fun field => field.getAppFn.constName?.any env.isConstructor

/-- Whether the call has some of the constructors that it matches on, and waits only for that of `x`. -/
private def awaits (env : Environment) (vocabulary : Vocabulary) (x : Expr) (call : Expr) : Bool :=
  let (built, rest) := (blockers env vocabulary call).partition (·.getAppFn.constName?.any env.isConstructor)
  if rest.isEmpty then built.any (·.getAppArgs.back? == some x) && (vocabulary.find? call).any (looksDeep env)
  else !built.isEmpty && rest.contains x

/-- Whether the hypothesis is that of a catch-all pattern, as in `∀ y ys, a :: x = b :: y :: ys → False`. -/
private def rulesOutShape (env : Environment) (x : Expr) (hypothesis : Expr) : Bool :=
  let isBuilt (e : Expr) := e.getAppFn.constName?.any env.isConstructor
  let denies := hypothesis.getForallBody.isFalse || hypothesis.getForallBody.isAppOf ``Not
  hypothesis.isForall && denies && (applications hypothesis).any fun e => e.eq?.any fun (_, value, pattern) =>
    isBuilt pattern && pattern.hasLooseBVars && (value == x || (isBuilt value && value.getAppArgs.back? == some x))

/-- Whether a recursion goes on with something other than an immediate part of its argument. -/
private def strides (env : Environment) (call : Expr) (definition : Definition) : MetaM Bool := do
  let some position := definition.recursesOn | return definition.isRecursive
  unless looksDeep env definition do return false
  return (← Loop.recursiveCalls definition.name call.getAppNumArgs).any fun (old, new) =>
    old[position]?.any fun built => built.isApp && !built.getAppArgs.contains new[position]!

/-- Whether its functional induction has just the cases of the structural one. -/
private def isPlain (env : Environment) (definition : Definition) : Bool :=
  definition.recursesOn.isSome && definition.matched.size == 1 && !looksDeep env definition
    && (applications definition.body).countP (isBranch env) == 1

/-- The variables that may change in an induction on `major`, a variable or a call. -/
def varying (survey : Survey) (major : Expr) : MetaM String := do
  let terms := #[survey.target] ++ survey.hypotheses.map (·.type)
  let fixed := (← (collectFVars {} major).addDependencies).fvarSet
  let majors := survey.variables.filter (major.containsFVar ·.fvarId)
  -- A function is left alone, since `simp` and `grind` match it badly, unless it is one that the recursion updates.
  let isUpdated (function : Expr) := (survey.inTarget ++ survey.inHypotheses).any fun call =>
    (survey.vocabulary.find? call).any (·.changed.any (call.getAppArgs[·]? == some function))
  let others := survey.variables.filter fun other =>
    !fixed.contains other.fvarId && !majors.any (other.type.containsFVar ·.fvarId)
      && (!other.type.isForall || isUpdated other.toExpr) && terms.any (·.containsFVar other.fvarId)
  return if others.isEmpty then "" else " ".intercalate ("generalizing" :: others.toList.map (toString ·.userName))

private def onVariable (survey : Survey) (decl : LocalDecl) : MetaM (Array Choice) := do
  let some type ← inductiveType? decl.type | return #[]
  let env ← getEnv
  let x := decl.toExpr
  let inTarget := survey.target.containsFVar decl.fvarId
  unless inTarget || survey.hypotheses.any (·.type.containsFVar decl.fvarId) do return #[]
  let slots := [("variable", toString decl.userName)]
  let drives (calls : Array Expr) := calls.any (recursionArgument? env · == some x)
  let blocks (calls : Array Expr) := calls.any (blockers env survey.vocabulary · |>.contains x)
  -- A call that is handed the variable but waits for another argument will not follow the induction.
  let isFlawed := survey.inTarget.any fun call =>
    (recursionArgument? env call).isSome && call.getAppArgs.contains x && recursionArgument? env call != some x
      && !(blockers env survey.vocabulary call).contains x
  -- Nor will one that recurses on half of a list, or takes two elements at a time.
  let detour := if ← survey.inTarget.anyM fun call => pure (call.getAppArgs.contains x) <&&>
    (survey.vocabulary.find? call).elim (pure false) (strides env call) then 1.5 else 0
  let mut choices : Array Choice := #[]
  if type.isRec && !type.isNested then
    let penalty := detour +
      if drives survey.inTarget then (if isFlawed then 0.8 else 0)
      else if drives survey.inHypotheses then 0.8
      else if blocks survey.inTarget then 1.2 else if inTarget then 2.5 else 3.5
    choices := choices.push { kind := "induction", penalty, slots := ("generalizing", ← varying survey x) :: slots }
  if type.name == ``Array then
    let list ← freshName "xs" ((← visibleLocals).map (·.userName))
    return choices.push { kind := "array", slots := ("list", toString list) :: slots }
  let isOpaque := !isOwn env type.name && ![``Nat, ``List, ``Option, ``Bool, ``Prod, ``Sum, ``Except, ``Ordering].contains type.name
  unless isOpaque do
    let penalty := if blocks survey.inTarget then 0 else if blocks survey.inHypotheses then 0.4 else if type.isRec then 2.5 else 1
    -- Induction gives the same cases, and a hypothesis too.
    let penalty := if type.isRec && drives survey.inTarget then penalty + 1.6 + detour else penalty
    choices := choices.push { kind := "cases", slots, penalty }
    let readsCons (call : Expr) := (read? call).any fun (list, position) =>
      position == x && list.isAppOf ``List.cons && survey.vocabulary.definitions.any (·.isRecursive)
    let isAwaited (calls : Array Expr) := calls.any fun call => awaits env survey.vocabulary x call || readsCons call
    -- An equation between a constructor and a stuck call comes apart once the call computes.
    let isEquated := survey.hypotheses.any fun hypothesis => hypothesis.type.eq?.any fun (_, a, b) => #[(a, b), (b, a)].any
      fun (built, call) => built.isApp && built.getAppFn.constName?.any env.isConstructor && blocks #[call]
    if isAwaited survey.inTarget || isAwaited survey.inHypotheses || isEquated || survey.hypotheses.any (rulesOutShape env x ·.type) then
      choices := choices.push { kind := "awaited", slots, penalty := if isAwaited survey.inTarget then 0 else 0.5 }
  return choices

private def onCall (survey : Survey) (calls : Array Expr) (call : Expr) : MetaM (Array Choice) := do
  let some definition := survey.vocabulary.find? call | return #[]
  unless definition.branches && !(← inferType call).isForall do return #[]
  let isOnlyCall := survey.inTarget.contains call && calls.all fun other => other == call || other.getAppFn != call.getAppFn
  let some text ← (if isOnlyCall then some <$> spell definition.name else
    withOptions (·.setBool `pp.fieldNotation.generalized false) (spellTerm call)) | return #[]
  let arguments := call.getAppArgs
  let driving := (definition.recursesOn.toArray ++ definition.matched).filterMap (arguments[·]?)
  let others ← arguments.filterM fun argument => return !argument.isFVar && !(← isType argument) && !(← isProof argument)
    && (← isClass? (← inferType argument)).isNone
  let penalty := (if driving.all (·.isFVar) then 0 else 2.5) + (if others.isEmpty then 0 else 0.7)
    + (if survey.inTarget.contains call then 0 else 0.8) + (if isPlain (← getEnv) definition then 3 else 0)
  let slots := [("call", text), ("generalizing", ← varying survey call)]
  return #[{ kind := "function_cases", slots, penalty := penalty + (if definition.isRecursive then 1 else 0) }] ++
    if definition.isRecursive then #[{ kind := "function_induction", slots, penalty }] else #[]

private def onSubterm (survey : Survey) (call : Expr) : MetaM (Array Choice) := do
  let env ← getEnv
  let everywhere := survey.inTarget ++ survey.inHypotheses
  let isStuck := everywhere.any (blockers env survey.vocabulary · |>.contains call)
  let repeats := everywhere.count call > 1 && survey.inTarget.contains call
  unless (isStuck || repeats) && call.hasFVar && !(← isConstructorApp' call) do return #[]
  let type ← inferType call
  let some info ← inductiveType? type | return #[]
  if (← isProp type) || (← isClass? type).isSome then return #[]
  let some text ← spellTerm call | return #[]
  let taken := (← visibleLocals).map (·.userName)
  let name ← freshName (← conventionalName `x type) taken
  let slots := [("term", text), ("name", toString name), ("equation", toString (← freshName "h" taken))]
  let isOwnCall := (survey.vocabulary.find? call).isSome
  let isInput := survey.inTarget.any fun outer => outer.getAppArgs.contains call && (survey.vocabulary.find? outer).any (·.loops)
  return (if repeats && isInput && !isOwnCall then #[{ kind := "common_term", slots, penalty := -2 }] else #[]) ++ (if isStuck && info.name != ``Int then #[{ kind := "stuck_term", slots, penalty := if info.isRec then 1 else 0 }] else #[])
    ++ (if repeats && isOwnCall && info.name != ``Bool then #[{ kind := "common_term", slots, penalty := if isStuck then 0 else 1 }] else #[])

/-- A split on every variable whose type is a few constants. -/
private def onEnumerations (survey : Survey) : MetaM (Array Choice) := do
  let sizes ← survey.variables.filterMapM fun decl => do
    let some type ← inductiveType? decl.type | return none
    return if (← isEnumType type.name) && isOwn (← getEnv) type.name then some (decl.userName, type.ctors.length) else none
  if sizes.size < 2 || sizes.foldl (· * ·.2) 1 > 100 then return #[]
  return #[{ kind := "enumerations", slots := [("cases", " <;> ".intercalate (sizes.toList.map (s!"cases {·.1}")))] }]

/-- An equation that makes a value a proper part of itself, unless a call on the way can shrink it. -/
private def onCycle (survey : Survey) (hypothesis : LocalDecl) : MetaM (Array Choice) := do
  let some (type, left, right) := hypothesis.type.eq? | return #[]
  let (x, whole) := if left.isFVar then (left, right) else (right, left)
  unless x.isFVar && (← isConstructorApp whole) do return #[]
  let some call ← whole.getAppArgs.findM? fun call => pure ((survey.vocabulary.find? call).isSome && call.getAppArgs.contains x)
    <&&> do isDefEq (← inferType call) type | return #[]
  let (some part, some text) := (← spellTerm x, ← spellTerm call) | return #[]
  let hypotheses := " ".intercalate (survey.hypotheses.toList.map (toString ·.userName))
  return #[{ kind := "cycle", slots := [("hypothesis", toString hypothesis.userName), ("part", part), ("call", text), ("hypotheses", hypotheses)] }]

def induction (survey : Survey) : MetaM Offer := do
  let calls := ((survey.inTarget ++ survey.inHypotheses).filter (!·.hasLooseBVars)).toList.eraseDups.toArray
  let folds := calls.any fun call => [``List.foldl, ``List.foldr, ``Array.foldl].any call.isAppOf
  let traits := traitsOf [
    ("recursion", folds || survey.vocabulary.definitions.any (·.isRecursive)),
    ("permutation", survey.inTarget.any fun call => call.isAppOf ``List.Perm || call.isAppOf ``List.isPerm)]
  return { traits, choices := (← survey.variables.flatMapM (onVariable survey))
    ++ (← calls.flatMapM (onCall survey calls)) ++ (← calls.flatMapM (onSubterm survey))
    ++ (← onEnumerations survey) ++ (← survey.hypotheses.flatMapM (onCycle survey)) }

end Swarm.Offer
