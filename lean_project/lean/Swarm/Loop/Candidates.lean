import Swarm.Loop.Shape

/-!
Guesses at a loop's invariant: bounds on its counters, and each part of the goal as far as the counter has come. Most
guesses are false. Testing, then proof, keeps the rest.
-/

namespace Swarm.Loop
open Lean Meta

private def distinct (terms : Array Expr) : Array Expr := terms.toList.eraseDups.toArray

private def ofType (type : Expr) (terms : Array Expr) : MetaM (Array Expr) :=
  terms.filterM fun term => do withReducible (isDefEq (← inferType term) type)

private def size? (sequence : Expr) : MetaM (Option Expr) := do
  let type ← whnfR (← inferType sequence)
  if type.isAppOf ``Array then mkAppM ``Array.size #[sequence]
  else if type.isAppOf ``List then mkAppM ``List.length #[sequence] else pure none

private def plus (a b : Expr) : Expr := if b.nat? == some 0 then a else mkNatAdd a b

private def implies (guards : Array Expr) (fact : Expr) : MetaM Expr := mkArrowN guards fact

/-- Splits conjunctions and equivalences, beneath quantifiers and implications too. -/
private partial def parts (proposition : Expr) : MetaM (Array Expr) := do
  let proposition := proposition.cleanupAnnotations.headBeta
  if let some (a, b) := proposition.and? then return (← parts a) ++ (← parts b)
  if let some (a, b) := proposition.iff? then return (← parts (← mkArrow a b)) ++ (← parts (← mkArrow b a))
  unless proposition.isForall do return #[proposition]
  forallTelescope proposition fun xs body => do (← parts body).mapM (mkForallFVars xs ·)

structure Setting where
  loop : Shape
  state : Array Expr
  /-- The goal's own variables. -/
  inputs : Array Expr
  /-- The goal, about `result` in place of the call. -/
  goal : Expr
  result : Expr

private def Setting.counters (setting : Setting) : MetaM (Array (Expr × Expr)) :=
  (setting.state.zip setting.loop.initial).filterM fun (x, _) => return (← inferType x).isConstOf ``Nat

/-- The ways to say that the loop has, or has not, dealt with position `k`. -/
private def Setting.ranges (setting : Setting) (k : Expr) : MetaM (Array Expr) := do
  (← setting.counters).flatMapM fun (counter, start) =>
    return distinct #[← mkLt k counter, ← mkLE counter k, ← mkLt (if start.nat?.isSome then plus k start else k) counter]

private def bounds (setting : Setting) : MetaM (Array Expr) := do
  let counters ← setting.counters
  let fixed := setting.loop.call.getAppArgs
  let limits := (distinct ((← (setting.inputs ++ setting.loop.initial.filter (·.isFVar)).filterMapM size?)
    ++ (← ofType Nat.mkType (fixed ++ setting.inputs)))).filter (·.nat? != some 0)
  let sizes ← setting.state.filterMapM size?
  let mut found := #[]
  for (counter, start) in counters do
    for limit in limits ++ sizes do found := found ++ #[← mkLE counter limit, ← mkLE limit counter]
    for size in sizes do found := found.push (← mkEq (plus size start) counter)
    for (other, otherStart) in counters do
      if other != counter then found := found.push (← mkLt counter other)
      if other.lt counter then found := found.push (← mkEq (mkNatAdd counter other) (plus otherStart start))
  return (← sizes.flatMapM fun size => limits.mapM (mkEq size)) ++ found

/-- The positions that the loop has not reached hold what they did at the start. -/
private def frames (setting : Setting) : MetaM (Array Expr) :=
  (setting.state.zip setting.loop.initial).flatMapM fun (sequence, start) => withLocalDeclD `k Nat.mkType fun k => do
    unless start.isFVar && (← size? sequence).isSome do return #[]
    let some same ← observing? do mkEq (← mkAppM ``getElem! #[sequence, k]) (← mkAppM ``getElem! #[start, k]) | return #[]
    (← setting.ranges k).mapM fun range => do mkForallFVars #[k] (← implies #[range] same)

/-- Every earlier round went on. -/
private def history (setting : Setting) : MetaM (Array Expr) := do
  (← setting.counters).flatMapM fun (counter, start) => withLocalDeclD `k Nat.mkType fun k => do
    let conditions := (applications (setting.loop.source.beta (setting.loop.arguments setting.state))).filterMap fun e =>
      if e.isIte || e.isDIte then some (e.getArg! 1) else none
    let own := conditions.filter fun c => !c.hasLooseBVars && !c.getAppArgs.contains counter &&
      setting.state.all fun x => (x == counter) == c.containsFVar x.fvarId!
    let guards := (← if start.nat? == some 0 then pure #[] else (#[·]) <$> mkLE start k).push (← mkLt k counter)
    own.flatMapM fun condition => #[condition, mkNot condition].mapM fun fact => do
      mkForallFVars #[k] (← implies guards (fact.replaceFVar counter k))

/-- The fact with its first quantifier over `Nat` limited to a range, and without the guards that speak of the result. -/
private def limited (setting : Setting) (fact : Expr) : MetaM (Array Expr) :=
  forallTelescope fact fun xs body => do
    let some k ← xs.findM? fun x => return (← inferType x).isConstOf ``Nat | return #[]
    let kept ← xs.filterM fun x => return body.containsFVar x.fvarId! || !(← inferType x).containsFVar setting.result.fvarId!
    (← setting.ranges k).mapM fun range => do mkForallFVars kept (← implies #[range] body)

/-- The fact about the part of an input that the loop has read. -/
private def ofPrefix (setting : Setting) (fact : Expr) : MetaM (Array Expr) := do
  let lists ← setting.inputs.filterMapM fun input => do
    let type ← whnfR (← inferType input)
    if type.isAppOf ``Array then some <$> mkAppM ``Array.toList #[input] else return if type.isAppOf ``List then input else none
  (← setting.counters).flatMapM fun (counter, _) => lists.filterMapM fun list => do
    let read ← mkAppM ``List.take #[counter, list]
    let shorter := fact.replace fun e => if e == list then read else none
    return if shorter != fact && (← isTypeCorrect shorter) then shorter else none

private def fromGoal (setting : Setting) : MetaM (Array Expr) := do
  let result := setting.result
  let standIns ← ofType (← inferType result) setting.state
  let mut facts ← parts setting.goal
  for term in applications setting.goal do
    unless term.hasLooseBVars || term.containsFVar result.fvarId! || term.nat?.isSome do
      for x in ← ofType (← inferType term) setting.state do facts := facts ++ (← ofPrefix setting (← mkEq x term))
  let variants ← facts.flatMapM fun fact => return #[fact] ++ (← limited setting fact) ++ (← ofPrefix setting fact)
  return variants.flatMap fun fact =>
    if fact.containsFVar result.fvarId! then standIns.map (fact.replaceFVar result) else #[fact]

/-- More would take longer to test than the loop takes to prove by other means. -/
private def maxCandidates := 160

/-- The simplest come first. -/
def candidates (setting : Setting) : MetaM (Array Expr) := do
  let all := (← bounds setting) ++ (← fromGoal setting) ++ (← frames setting) ++ (← history setting)
  return (distinct all).filter (fun fact => setting.state.any (fact.containsFVar ·.fvarId!)) |>.take maxCandidates

end Swarm.Loop
