import Swarm.Loop.Shape

/-! What guesses at an invariant are made from: the state, the goal, and what one round does. -/

namespace Swarm.Loop
open Lean Meta

def ofType (type : Expr) (terms : Array Expr) : MetaM (Array Expr) :=
  terms.filterM fun term => do withReducible (isDefEq (← inferType term) type)

/-- Those that are well typed. -/
def attempts (makers : Array (MetaM Expr)) : MetaM (Array Expr) := makers.filterMapM (observing? ·)

def elementType? (sequence : Expr) : MetaM (Option Expr) := do
  let type ← whnfR (← inferType sequence)
  return type.app1? ``Array <|> type.app1? ``List

def isArray (sequence : Expr) : MetaM Bool := return (← whnfR (← inferType sequence)).isAppOf ``Array
def sizeOf (sequence : Expr) : MetaM Expr := do mkAppM (if ← isArray sequence then ``Array.size else ``List.length) #[sequence]
def asList (sequence : Expr) : MetaM Expr := do if ← isArray sequence then mkAppM ``Array.toList #[sequence] else pure sequence
def entry (sequence index : Expr) : MetaM Expr := mkAppM ``getElem! #[sequence, index]
def plus (a b : Expr) : Expr := if b.nat? == some 0 then a else if a.nat? == some 0 then b else mkNatAdd a b

structure Setting where
  loop : Shape
  state : Array Expr
  /-- The parts of the state that no round changes, with their values: `return` has one, which stays `none`. -/
  constants : Array (Expr × Expr)
  /-- For each other `Option` in the state, a variable for what it holds. -/
  contents : Array (Expr × Expr)
  /-- All variables that are neither the goal's nor the state's. -/
  auxiliaries : Array Expr
  /-- The goal's own variables. -/
  inputs : Array Expr
  /-- The goal, about `result` in place of the call. -/
  goal : Expr
  result : Expr
  /-- Stands for the element that a walk takes. -/
  element : Expr
  /-- The parts of the state that step up or down through positions, with their first values. -/
  counters : Array (Expr × Expr)
  /-- The positions that fall as a counter rises, such as `n - 1 - i`. -/
  mirrors : Array Expr
  /-- The lists and arrays that the loop may read. -/
  sequences : Array Expr
  /-- What a round tests, what it makes of each part of the state, and what it may return. -/
  conditions : Array Expr
  updates : Array (Array Expr)
  exits : Array Expr

/-- The values in the state, looking inside each `Option`. -/
def Setting.values (setting : Setting) : Array Expr :=
  setting.state.filter (fun x => setting.constants.all (·.1 != x)) ++ setting.contents.map (·.2)

def Setting.isCounter (setting : Setting) (x : Expr) : Bool := setting.counters.any (·.1 == x)

def Setting.mentionsState (setting : Setting) (term : Expr) : Bool := setting.values.any (term.containsFVar ·.fvarId!)

private def onlySteps (state : Array Expr) (x new : Expr) : Bool :=
  new == x || (new.isFVar && !state.contains new) || (new.getAppNumArgs == 6 && new.getArg! 4 == x && new.appArg!.nat?.isSome)

/-- What belongs to the claim about the call: the positions and members that it is stated for, and hypotheses on those. -/
def Shape.dependents (loop : Shape) (survey : Survey) : Array LocalDecl :=
  let picks (e : Expr) := [``getElem, ``getElem!, ``getElem?, ``Membership.mem].any e.isAppOf
  let picked := ((survey.inTarget ++ survey.inHypotheses).filter picks).map fun e => if e.isAppOf ``getElem then e.appFn!.appArg! else e.appArg!
  -- Tests would seldom meet an equation that names the result.
  let results := survey.hypotheses.filterMap fun hypothesis => hypothesis.type.eq?.bind fun (_, left, right) =>
    if loop.call.occurs left && right.isAppOfArity ``Option.some 2 then some right.appArg! else none
  let variables := survey.variables.filter fun x => !x.toExpr.occurs loop.call &&
    (results.contains x.toExpr || (picked.contains x.toExpr && x.toExpr.occurs survey.target))
  variables ++ survey.hypotheses.filter fun hypothesis => (variables.map (·.toExpr)).push loop.call |>.any (·.occurs hypothesis.type)

def Shape.withSetting [Inhabited α] (loop : Shape) (survey : Survey) (action : Setting → MetaM α) : MetaM α :=
  loop.withState fun state => do
  let options ← state.filterMapM fun x => return ((← whnfR (← inferType x)).app1? ``Option).map (x, ·)
  let elementType := (← loop.walk?.bindM (elementType? ·.source)).getD Nat.mkType
  let taken := (← visibleLocals).map (·.userName)
  let held ← freshName "v" taken
  withLocalDeclsDND (#[(← freshName "r" taken, ← inferType loop.call), (← freshName "x" taken, elementType)] ++ options.map (held, ·.2)) fun locals => do
    let (result, element) := (locals[0]!, locals[1]!)
    let goal ← mkForallFVars ((loop.dependents survey).map (·.toExpr)) survey.target
    let (nexts, exits) := (← IO.mkRef #[], ← IO.mkRef #[])
    let note {β : Type} (into : IO.Ref (Array β)) (found : β) : MetaM Expr := do into.modify (·.push found); pure (.const ``True [])
    let rounds ← #[loop.last state].append (loop.walk?.toArray.map (·.take state element)) |>.mapM
      (· (.sort .zero) (note nexts) (note exits))
    let updates ← (Array.range state.size).mapM fun i => return distinct (← (← nexts.get).mapM (zetaReduce ·[i]!) <|> pure #[])
    let context ← getLCtx
    let isClosed (e : Expr) := !e.hasLooseBVars && !e.hasAnyFVar (!context.contains ·)
    let inputs := (survey.variables.map (·.toExpr)).filter fun x => (loop.dependents survey).all (·.toExpr != x)
    let sources := loop.walk?.toArray.map fun walk => if walk.source.isAppOfArity ``Array.toList 2 then walk.source.appArg! else walk.source
    let sequences ← (distinct (sources ++ inputs ++ if loop.kind == .recursion then loop.call.getAppArgs else #[])).filterM fun term =>
      return term.hasFVar && (← elementType? term).isSome && !sources.any fun source => source != term && term.occurs source && ![``List.range, ``List.range'].any source.isAppOf
    let indices := ((rounds ++ updates.flatten).flatMap applications).filter (read? · |>.isSome)
    let counts (x : Expr) (news : Array Expr) := (news.all fun new => new != element && onlySteps state x new) &&
      (!news.contains x || indices.any x.occurs)
    let constants := ((state.zip loop.initial).zip updates).filterMap fun ((x, start), news) =>
      if news == #[start] && !start.hasFVar then some (x, start) else none
    action {
      auxiliaries := locals, loop, constants, state, result, element, inputs, updates, sequences
      mirrors := distinct <| (indices.map (·.appArg!)).filter fun index =>
        index.isAppOfArity ``HSub.hSub 6 && state.contains index.appArg! && isClosed index
      contents := ((options.map (·.1)).zip (locals.extract 2)).filter fun (x, _) => constants.all (·.1 != x)
      goal := (← zetaReduce goal).replace fun e => if e == loop.call then result else none
      counters := ← ((state.zip loop.initial).zip updates).filterMapM fun ((x, start), news) =>
        return if loop.walk?.any (state[·.index]! == x) || ((← inferType x).isConstOf ``Nat && counts x news) then some (x, start) else none
      conditions := distinct <| ((rounds ++ updates.flatten).flatMap applications).filterMap fun e =>
        if (e.isIte || e.isDIte) && isClosed (e.getArg! 1) then some (e.getArg! 1) else none
      exits := distinct ((← exits.get).filter isClosed) }

/-- The number that a walk over a range of numbers takes in a round. -/
def Walk.counted? (walk : Walk) (round : Expr) : Option Expr :=
  if walk.source.isAppOf ``List.range then round
  else if walk.source.isAppOfArity ``List.range' 3 then plus (walk.source.getArg! 0) round else none

/-- The number that a walk over a range of numbers has come to. -/
def Setting.counted (setting : Setting) : Array Expr :=
  setting.loop.walk?.toArray.filterMap fun walk => walk.counted? setting.state[walk.index]!

/-- The ways to say that the loop has, or has not, dealt with position `k`. -/
def Setting.ranges (setting : Setting) (k : Expr) : MetaM (Array Expr) := do
  let plain ← setting.counters.flatMapM fun (counter, start) =>
    return #[← mkLt k counter, ← mkLE counter k, ← mkLt (if start.nat?.isSome then plus k start else k) counter]
  let counted ← setting.counted.flatMapM fun reached => return #[← mkLt k reached, ← mkLE reached k]
  return distinct (plain ++ counted ++ (← setting.mirrors.mapM (mkLt · k)))

end Swarm.Loop
