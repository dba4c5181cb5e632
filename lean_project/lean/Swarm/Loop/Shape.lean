import Swarm.Server.Vocabulary

/-! A call of a tail-recursive function, a fold or a `for` loop, seen as rounds that change a state. -/

namespace Swarm.Loop
open Lean Meta

/-- `Id.run` of a plain value, as a `do` block leaves that ends without `return`. -/
def isIdleRun (e : Expr) : Bool :=
  e.isAppOfArity ``Id.run 2 && (e.appArg!.isFVar || [``Id.run, ``Prod.fst, ``Prod.snd].any e.appArg!.isAppOf)

/-- Computes the projections and `match`es that a value put in for a variable has unblocked. -/
def settled (term : Expr) : MetaM Expr := transform term (skipConstInApp := true) (post := fun e => do
  if (e.isAppOfArity ``Prod.fst 3 || e.isAppOfArity ``Prod.snd 3) && e.appArg!.isAppOfArity ``Prod.mk 4 then
    return .done (e.appArg!.getArg! (if e.isAppOf ``Prod.fst then 2 else 3))
  if e.isAppOfArity ``Id.run 2 && e.appArg!.isAppOfArity ``Pure.pure 4 then return .done e.appArg!.appArg!
  if e.isAppOfArity ``Id.run 2 && e.appArg!.isFVar then return .done e.appArg!
  if let .reduced inner ← withReducible (reduceMatcher? e) then return .visit inner.headBeta
  return .done e)

/-- The branch, speaking of a matched value itself wherever its pattern only gives that a new name. -/
private def withoutAliases (values patterns : Array Expr) (branch : Expr) : MetaM Expr :=
  lambdaTelescope branch fun xs body => do
    let aliases := (patterns.zip values).filterMap fun (pattern, value) =>
      if pattern.isBVar && pattern.bvarIdx! < xs.size then some (xs[xs.size - 1 - pattern.bvarIdx!]!, value) else none
    let renamed ← mkLambdaFVars xs (body.replaceFVars (aliases.map (·.1)) (aliases.map (·.2)))
    return if ← pure !aliases.isEmpty <&&> isTypeCorrect renamed then renamed else branch

/-- Rebuilds the `if`s and `match`es of a body around new leaves of type `type`. -/
partial def mapLeaves (type : Expr) (leaf : Expr → MetaM Expr) (body : Expr) : MetaM Expr := do
  let go := mapLeaves type leaf
  let under (count : Nat) (branch : Expr) := lambdaBoundedTelescope branch count fun xs inner => do mkLambdaFVars xs (← go inner)
  let body := body.consumeMData.headBeta
  let level ← getLevel type
  if let .letE _ _ value inner _ := body then return ← go (inner.instantiate1 value)
  match_expr body with
  | ite _ condition decides yes no => return mkApp5 (.const ``ite [level]) type condition decides (← go yes) (← go no)
  | dite _ condition decides yes no => return mkApp5 (.const ``dite [level]) type condition decides (← under 1 yes) (← under 1 no)
  | _ =>
    let some app ← matchMatcherApp? body | leaf body
    if let .reduced inner ← withReducible (reduceMatcher? body) then return ← go inner
    let (some position, true) := (app.uElimPos?, app.remaining.isEmpty) | leaf body
    return MatcherApp.toExpr { app with
      matcherLevels := app.matcherLevels.set! position level
      motive := ← lambdaTelescope app.motive fun xs _ => mkLambdaFVars xs type
      alts := ← ((app.altNumParams.zip app.alts).zip (patternsOf (← getEnv) body)).mapM fun ((count, alt), patterns) => do
        under count (← if alt.getNumHeadLambdas == count then withoutAliases app.discrs patterns alt else pure alt) }

def tuple (values : Array Expr) : MetaM Expr :=
  values.pop.foldrM (mkAppM ``Prod.mk #[·, ·]) values.back!

/-- The inverse of `tuple`. -/
partial def components (whole : Expr) : MetaM (Array Expr) := do
  unless (← whnfR (← inferType whole)).isAppOf ``Prod do return #[whole]
  if whole.isAppOfArity ``Prod.mk 4 then return #[whole.getArg! 2] ++ (← components whole.appArg!)
  return #[← mkAppM ``Prod.fst #[whole]] ++ (← components (← mkAppM ``Prod.snd #[whole]))

/-- One round, with `next` of the new state where it goes on, and `exit` of the result where it ends. -/
abbrev Round := (type : Expr) → (next : Array Expr → MetaM Expr) → (exit : Expr → MetaM Expr) → MetaM Expr

/-- A loop that takes one element of a list in each round. A number in its state says how many it has taken. -/
structure Walk where
  source : Expr
  /-- Where the state has that number. The program itself need not have it. -/
  index : Nat
  /-- The round that takes `element`. -/
  take : (state : Array Expr) → (element : Expr) → Round

inductive Kind | recursion | fold | forLoop
  deriving BEq

structure Shape where
  kind : Kind
  call : Expr
  hints : Array Name
  initial : Array Expr
  walk? : Option Walk := none
  /-- Of a walk, the round that finds the list empty. -/
  last : Array Expr → Round
  /-- Of a recursion, the call from a state and the rest of the list. -/
  resume : Array Expr → Expr → Expr := fun _ _ => call

def Walk.rest (walk : Walk) (state : Array Expr) : MetaM Expr := mkAppM ``List.drop #[state[walk.index]!, walk.source]

def Shape.round (loop : Shape) (state : Array Expr) : Round := fun type next exit => do
  let some walk := loop.walk? | loop.last state type next exit
  let index := state[walk.index]!
  let inside ← mkLt index (← mkAppM ``List.length #[walk.source])
  let yes ← withLocalDeclD `h inside fun h => do
    mkLambdaFVars #[h] (← walk.take state (.app (← mkAppOptM ``getElem #[none, none, none, none, none, walk.source, index]) h) type next exit)
  mkAppOptM ``dite #[type, inside, none, yes, mkLambda `h .default (mkNot inside) (← loop.last state type next exit)]

/-- Runs `action` with a new variable for each part of the state. -/
def Shape.withState [Inhabited α] (loop : Shape) (action : Array Expr → MetaM α) : MetaM α := do
  let mut taken := (← visibleLocals).map (·.userName)
  let mut declarations := #[]
  for hint in loop.hints, value in loop.initial do
    let type ← inferType value
    let name ← freshName (← if hint.hasMacroScopes then conventionalName hint type else pure hint.toString) taken
    taken := taken.push name
    declarations := declarations.push (name, type)
  withLocalDeclsDND declarations action

/-- The two sides of each recursive call. Read from the equations, since in the source a `match` renames all it sees. -/
def recursiveCalls (function : Name) (arity : Nat) : MetaM (Array (Array Expr × Array Expr)) := do
  ((← getEqnsFor? function).getD #[]).flatMapM fun equation => do
    forallTelescope (← getConstVal equation).type fun _ body => do
      let some (_, left, right) := body.eq? | return #[]
      return (applications (← zetaReduce right)).filter (·.isAppOfArity function arity) |>.map (left.getAppArgs, ·.getAppArgs)

private def isTailRecursive (name : Name) (source : Expr) (arity : Nat) : MetaM Bool :=
  lambdaTelescope source fun parameters body => do
    let recurses (e : Expr) := (e.find? (·.isConstOf name)).isSome
    let rest ← mapLeaves (.sort .zero) (body := body) fun leaf =>
      return if (if leaf.isAppOfArity name arity then leaf.getAppArgs.any recurses else recurses leaf) then leaf else .const ``True []
    return parameters.size == arity && !recurses rest

/-- `a && f x` as `if a then f x else false`, and `||` likewise, so that the recursive call ends a branch. -/
private def shortCircuited (name : Name) (source : Expr) : MetaM Expr :=
  transform source (post := fun e => do
    let isAnd := e.isAppOfArity ``Bool.and 2
    unless (isAnd || e.isAppOfArity ``Bool.or 2) && e.appArg!.consumeMData.isAppOf name do return .done e
    let (test, call) := (← mkEq e.appFn!.appArg! (toExpr true), e.appArg!)
    .done <$> mkAppM ``ite (if isAnd then #[test, call, toExpr false] else #[test, toExpr true, call]))

private def ofRecursion (survey : Survey) (call : Expr) (definition : Definition) : MetaM (Option Shape) := do
  let info ← getConstInfo definition.name
  let source ← shortCircuited definition.name (definition.body.instantiateLevelParams info.levelParams call.getAppFn.constLevels!)
  let given := call.getAppArgs
  unless ← isTailRecursive definition.name source given.size do return none
  let steps ← recursiveCalls definition.name given.size
  let varying := (Array.range given.size).filter fun i => steps.any fun (old, new) => old[i]? != new[i]?
  let some names ← lambdaTelescope source fun xs _ => do
    let types ← xs.mapM inferType
    if varying.any fun i => types.any (·.containsFVar xs[i]!.fvarId!) then return none
    some <$> xs.mapM (·.fvarId!.getUserName) | return none
  let consumed? := varying.find? fun i => steps.all fun (old, new) => old[i]?.any fun list =>
    list.isAppOfArity ``List.cons 3 && list.appArg! == new[i]!
  let kept := varying.filter (some · != consumed?)
  let resume (state : Array Expr) (rest : Expr) := mkAppN call.getAppFn <| given.mapIdx fun i fixed =>
    if some i == consumed? then rest else (kept.idxOf? i).elim fixed (state[·]!)
  let round (extra state : Array Expr) (rest : Expr) : Round := fun type next exit =>
    mapLeaves type (body := source.beta (resume state rest).getAppArgs) fun leaf =>
      if leaf.getAppFn.consumeMData == call.getAppFn then next (kept.map leaf.getArg! ++ extra) else exit leaf
  let loop : Shape := {
    kind := .recursion, call, resume, hints := kept.map (names[·]!), initial := kept.map (given[·]!), last := (round #[] · call) }
  let some consumed := consumed?
    | return if ← loop.initial.anyM fun x => return (← inferType x).isConstOf ``Nat then some loop else none
  -- A loop that starts on a list's tail has taken its head.
  let whole? := survey.inTarget.find? fun e => e.isAppOfArity ``List.cons 3 && e.appArg! == given[consumed]! && !e.hasLooseBVars
  let (list, start) := whole?.elim (given[consumed]!, 0) (·, 1)
  let own? := kept.findIdx? fun i => given[i]!.nat? == some start && steps.all fun (old, new) =>
    new[i]!.isAppOfArity ``HAdd.hAdd 6 && new[i]!.appFn!.appArg! == old[i]! && new[i]!.appArg!.nat? == some 1
  let index := own?.getD kept.size
  let take (state : Array Expr) (element : Expr) : Round := fun type next exit => do
    let later := mkNatAdd state[index]! (mkNatLit 1)
    let rest ← mkAppM ``List.cons #[element, ← mkAppM ``List.drop #[later, list]]
    round (if own?.isSome then #[] else #[later]) state rest type next exit
  let empty ← mkAppOptM ``List.nil #[(← whnfR (← inferType list)).appArg!]
  return some { loop with
    hints := if own?.isSome then loop.hints else loop.hints.push `i
    initial := if own?.isSome then loop.initial else loop.initial.push (mkNatLit start)
    walk? := some { source := list, index, take }, last := fun state => round (state.extract kept.size) state empty }

/-- `body` is given the state as one value, an element, and what to do with the value that it goes on with. -/
private def ofWalk (kind : Kind) (call start source : Expr)
    (body : Expr → Expr → (type : Expr) → (next exit : Expr → MetaM Expr) → MetaM Expr) : MetaM Shape := do
  let initial ← components start
  let take (state : Array Expr) (element : Expr) : Round := fun type next exit => do
    body (← tuple state.pop) element type (exit := exit) fun value => do
      next ((← components value).push (mkNatAdd state.back! (mkNatLit 1)))
  return {
    kind, call, hints := (initial.map fun _ => `acc).push `i, initial := initial.push (mkNatLit 0)
    walk? := some { source, index := initial.size, take }, last := fun state _ _ exit => tuple state.pop >>= exit }

private def ofFor (call start source body : Expr) : MetaM Shape :=
  ofWalk .forLoop call start source fun state element type next exit => do
    mapLeaves type (body := ← settled (body.beta #[element, state])) fun leaf => do
      let step := if leaf.isAppOfArity ``Pure.pure 4 then leaf.appArg! else leaf
      if step.isAppOfArity ``ForInStep.yield 2 then return ← next step.appArg!
      if step.isAppOfArity ``ForInStep.done 2 then return ← exit step.appArg!
      let value ← inferType start
      let alternative (action : Expr → MetaM Expr) := withLocalDeclD `acc value fun x => do mkLambdaFVars #[x] (← action x)
      let motive := mkLambda `step .default (← mkAppM ``ForInStep #[value]) type
      mkAppOptM ``ForInStep.casesOn #[value, motive, step, ← alternative exit, ← alternative next]

private def shapeOf (survey : Survey) (call : Expr) : MetaM (Option Shape) := do
  if call.hasLooseBVars then return none
  match_expr call with
  | List.foldl _ _ step start source =>
    ofWalk .fold call start source fun state element type next _ => do mapLeaves type next (← settled (step.beta #[state, element]))
  | Id.run _ program =>
    let_expr ForIn.forIn _ container _ _ _ source start body := program | return none
    if container.isAppOf ``List then ofFor call start source body else return none
  | _ =>
    let some definition := survey.vocabulary.find? call | return none
    if definition.isRecursive then ofRecursion survey call definition else return none

/-- The loops of a goal, outermost first. A fold comes after any recursive function, being often a specification. -/
def all (survey : Survey) : MetaM (Array Shape) := do
  let mut found := #[]
  let (own, library) := (survey.inTarget ++ survey.inHypotheses).partition (survey.vocabulary.find? · |>.isSome)
  for call in own ++ library do
    if found.size < 3 && found.all (·.call != call) then
      found := found ++ (← shapeOf survey call).toArray
  return found

end Swarm.Loop
