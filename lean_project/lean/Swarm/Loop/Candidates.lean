import Swarm.Loop.FromGoal

/-!
Guesses at a loop's invariant that come from the loop itself: bounds, what earlier rounds tested and wrote, and how
the state compares with what was read. Most guesses are false or idle, and the lab sorts them out.
-/

namespace Swarm.Loop
open Lean Meta

/-- Whether a first value is worth naming. Nothing is known of what an earlier loop returned. -/
private def isPlain (start : Expr) : Bool := start.hasFVar && (start.find? (·.isConstOf ``List.foldl)).isNone && (start.find? (·.isConstOf ``Id.run)).isNone

private def limits (setting : Setting) : MetaM (Array Expr) := do
  let fixed := if setting.loop.kind == .recursion then setting.loop.call.getAppArgs else #[]
  let started ← setting.loop.initial.filterM fun x => return isPlain x && (← elementType? x).isSome
  return distinct ((← (setting.sequences ++ started).mapM sizeOf) ++ (← ofType Nat.mkType (fixed ++ setting.inputs)))
    |>.filter (·.nat? != some 0)

/-- Where the counters can be. Tests seldom show that these are needed, and they cost little to keep. -/
private def extents (setting : Setting) : MetaM (Array Expr) := do
  let limits ← limits setting
  distinct <$> setting.counters.flatMapM fun (counter, start) => do
    if (setting.state.zip setting.updates).any fun (x, updates) => x == counter && updates.contains counter then return #[]
    let looked := (setting.conditions ++ setting.updates.flatten ++ setting.exits).flatMap applications |>.filterMap fun e => (read? e).map (·.2)
    let limits := if setting.loop.walk?.isSome || (setting.conditions ++ looked).any counter.occurs then limits else #[]
    return (← limits.mapM (mkLE counter)).push (← mkLE start counter)

private def bounds (setting : Setting) : MetaM (Array Expr) := do
  let (numbers, limits) := (← ofType Nat.mkType setting.values, ← limits setting)
  let sizes ← (← setting.state.filterM (Option.isSome <$> elementType? ·)).mapM sizeOf
  let mut found ← sizes.flatMapM fun size => limits.mapM (mkEq size)
  for (counter, start) in setting.counters do
    for size in sizes do found := found.push (← mkEq (plus size start) counter)
    for (other, otherStart) in setting.counters do
      if other.lt counter then
        found := found ++ #[← mkEq (mkNatAdd counter other) (plus otherStart start), ← mkEq (plus counter otherStart) (plus other start)]
  for x in numbers do
    for limit in limits ++ sizes ++ numbers.erase x do found := found ++ #[← mkLt x limit, ← mkLE x limit, ← mkLE limit x]
  let integers ← ofType Int.mkType setting.values
  for x in integers do
    found := found.push (← mkLE (mkIntLit 0) x)
    for other in integers.erase x do found := found.push (← mkLE x other)
    for (counter, _) in setting.counters do found := found.push (← mkLt x (mkIntNatCast counter))
  return found ++ (← (setting.state.zip setting.loop.initial).flatMapM fun (x, start) => do
    if (← elementType? x).isSome then attempts #[mkEq x start] else attempts #[mkEq x start, mkLE start x])

/-- A number that goes up or down by the same amount in each round, in terms of the rounds that are over. -/
private def progressions (setting : Setting) : MetaM (Array Expr) :=
  ((setting.state.zip setting.loop.initial).zip setting.updates).flatMapM fun ((x, start), updates) => do
    let some new := updates.find? (· != x) | return #[]
    let rises := new.isAppOfArity ``HAdd.hAdd 6
    unless (rises || new.isAppOfArity ``HSub.hSub 6) && new.getArg! 4 == x do return #[]
    if setting.mentionsState new.appArg! || new.appArg!.containsFVar setting.element.fvarId! then return #[]
    let context ← getLCtx
    if new.hasAnyFVar (!context.contains ·) then return #[]
    attempts <| (setting.counters.filter fun (counter, first) => counter != x && first.nat? == some 0).map fun (counter, _) => do
      let change ← mkMul new.appArg! (if (← inferType x).isConstOf ``Int then mkIntNatCast counter else counter)
      if rises then mkEq x (← mkAdd start change) else mkEq (← mkAdd x change) start

/-- `∀ k` among the rounds that are over, with the term as it was in round `k`. -/
private def earlier (setting : Setting) (term : Expr) (claims : Expr → Expr → MetaM (Array Expr)) : MetaM (Array Expr) :=
  setting.counters.flatMapM fun (counter, start) => withLocalDeclD `k Nat.mkType fun k => do
    let mut past := term.replaceFVar counter k
    if let some walk := setting.loop.walk? then
      if past.containsFVar setting.element.fvarId! then
        unless setting.state[walk.index]! == counter do return #[]
        let some element ← observing? ((walk.counted? k).elim (entry (setting.sequences.getD 0 walk.source) k) pure) | return #[]
        past := past.replaceFVar setting.element element
    unless past.containsFVar k.fvarId! do return #[]
    for (other, otherStart) in setting.counters do past := past.replaceFVar other (mkNatSub (plus otherStart start) k)
    if setting.mentionsState past then return #[]
    let upwards := (← if start.nat? == some 0 then pure #[] else (#[·]) <$> mkLE start k).push (← mkLt k counter)
    (← claims k past).mapM fun claim => do mkForallFVars #[k] (← mkArrowN upwards claim)

/-- A test came out the same way in every round so far. -/
private def history (setting : Setting) : MetaM (Array Expr) :=
  setting.conditions.flatMapM fun condition => do
    let byPosition ← earlier setting condition fun k past => pure (if past.getAppArgs.contains k then #[] else #[past, mkNot past])
    let (some walk, false) := (setting.loop.walk?, setting.mentionsState condition) | return byPosition
    let seen ← mkAppM ``Membership.mem #[← mkAppM ``List.take #[setting.state[walk.index]!, walk.source], setting.element]
    return byPosition ++ (← #[condition, mkNot condition].mapM fun fact => do mkForallFVars #[setting.element] (← mkArrow seen fact))

/-- What each round wrote is still there, and the positions that none has reached hold what they did at the start. -/
private def writes (setting : Setting) : MetaM (Array Expr) :=
  ((setting.state.zip setting.loop.initial).zip setting.updates).flatMapM fun ((sequence, start), updates) => do
    if (← elementType? sequence).isNone then return #[]
    let context ← getLCtx
    let written ← (distinct (updates.flatMap applications)).flatMapM fun write => do
      if write.hasLooseBVars || write.hasAnyFVar (!context.contains ·) then return #[]
      let some (position?, value) := (match_expr write with
        | Array.push _ _ value => some (none, value)
        | Array.set! _ _ position value => some (some position, value)
        | Array.set _ _ position value _ => some (some position, value)
        | Array.setIfInBounds _ _ position value => some (some position, value)
        | List.set _ _ position value => some (some position, value)
        | _ => none) | return #[]
      earlier setting (← tuple (position?.toArray.push value)) fun k past => do
        let (position, value) := if position?.isSome then (past.getArg! 2, past.appArg!) else (k, past)
        attempts #[do mkEq (← entry sequence position) value]
    let framed ← if !isPlain start then pure #[] else withLocalDeclD `k Nat.mkType fun k => do
      let some same ← observing? do mkEq (← entry sequence k) (← entry start k) | return #[]
      let ends := setting.counters.map (·.1)
      let between ← ends.flatMapM fun low => (ends.erase low ++ setting.mirrors).mapM fun high => return #[← mkLE low k, ← mkLE k high]
      let below ← setting.counted.filterMapM fun reached => (Option.guard (·.isApp) reached).mapM (mkLt k ·.appFn!.appArg!)
      (((← setting.ranges k) ++ below).map (#[·]) ++ between).mapM fun range => do mkForallFVars #[k] (← mkArrowN range same)
    let sameSize ← mkEq (← sizeOf sequence) (← sizeOf start)
    return (if isPlain start then #[sameSize] else #[]) ++ written ++ framed

/-- A hash table has the elements that were read: alone, with how often they came, or with where. -/
private def remembered (sequence read counter type table : Expr) : MetaM (Array Expr) := do
  unless [`Std.HashSet, `Std.HashMap].any (← whnfR (← inferType table)).isAppOf do return #[]
  withLocalDeclsDND #[(`x, type), (`k, Nat.mkType)] fun locals => do
    let (x, k) := (locals[0]!, locals[1]!)
    let has (collection : Expr) := mkAppM ``Membership.mem #[collection, x]
    let found : MetaM Expr := mkAppM ``getElem? #[table, x]
    attempts #[
      do mkForallFVars #[x] (mkIff (← has table) (← has read)),
      do mkForallFVars #[x] (← mkEq (← mkAppM `Std.HashMap.getD #[table, x, mkNatLit 0]) (← mkAppM ``List.count #[x, read])),
      do mkForallFVars #[k] (← mkArrow (← mkLt k counter) ((← has table).replaceFVar x (← entry sequence k))),
      do mkForallFVars #[x, k] (← mkArrow (← mkEq (← found) (← mkAppM ``some #[k])) (mkAnd (← mkLt k counter) (← mkEq (← entry sequence k) x)))]

/-- How a value of the state compares with the elements read so far. -/
private def comparisons (setting : Setting) : MetaM (Array Expr) := do
  let others := setting.values.filter (!setting.isCounter ·)
  let positions ← ofType Nat.mkType others
  setting.sequences.flatMapM fun sequence => setting.counters.flatMapM fun (counter, _) => do
    let some type ← elementType? sequence | return #[]
    let read ← mkAppM ``List.take #[counter, ← asList sequence]
    let scalars := (← ofType type (setting.values.erase counter)) ++ (← attempts (positions.map (entry sequence)))
    let ofScalars ← withLocalDeclD `k Nat.mkType fun k => do
      let some element ← observing? (entry sequence k) | return #[]
      let past ← mkLt k counter
      scalars.flatMapM fun x => do
        let relations ← attempts #[mkLE x element, mkLE element x, mkLt element x, mkEq element x]
        return (← relations.mapM fun relation => do mkForallFVars #[k] (← mkArrow past relation)) ++ #[
          ← mkEq x (← entry sequence (mkNatSub counter (mkNatLit 1))),
          ← mkAppM ``Exists #[← mkLambdaFVars #[k] (mkAnd past (← mkEq element x))]]
    let ofCollections ← others.flatMapM fun x => withLocalDeclD `x type fun member => do
      unless (← elementType? x) == type do return #[]
      let list ← asList x
      let same := mkIff (← mkAppM ``Membership.mem #[x, member]) (← mkAppM ``Membership.mem #[read, member])
      return #[← mkEq list (← mkAppM ``List.drop #[counter, ← asList sequence]), ← mkEq list read, ← mkEq list (← mkAppM ``List.reverse #[read]),
        ← mkForallFVars #[member] same,
        ← mkAppM ``List.Nodup #[list], ← mkAppM ``List.Perm #[list, read]]
    let members ← withLocalDeclD `x type fun member => do
      (← ofType type (setting.values.erase counter)).flatMapM fun x => do
        let seen ← mkAppM ``Membership.mem #[read, member]
        (← attempts #[mkLt member x, mkLE member x, mkLE x member]).mapM fun fact => do mkForallFVars #[member] (← mkArrow seen fact)
    return ofScalars ++ ofCollections ++ members ++ (← others.flatMapM (remembered sequence read counter type))

/-- The cases of the state, in only one of which a guess may hold. -/
def guards (setting : Setting) : MetaM (Array Expr) := do
  (setting.state.zip setting.loop.initial).filter (!setting.constants.contains ·) |>.flatMapM fun (x, start) => do
    let type ← whnfR (← inferType x)
    if type.isConstOf ``Bool then return #[← mkEq x (toExpr true), ← mkEq x (toExpr false)]
    let special ← if type.isAppOf ``Option then mkAppOptM ``Option.none #[type.appArg!] else pure start
    unless type.isAppOf ``Option || start.int?.isSome do return #[]
    let same ← mkEq x special
    return (if setting.isCounter x then #[] else #[same]).push (← mkAppM ``Ne #[x, special])

/-- More would take longer to compile than the loop takes to prove by other means. -/
private def maxCandidates := 500

/-- The extents, the other bounds and sums, and the rest, which has the shortest first. -/
def candidates (setting : Setting) : MetaM (Array (Array Expr)) := do
  let made (group : Setting → MetaM (Array Expr)) := return (distinct (← group setting)).filter setting.mentionsState
  let (extents, bounds) := (← made extents, (← made bounds) ++ (← made accumulations) ++ (← made progressions))
  let others := distinct (← #[guards, writes, history, comparisons, fromGoal].flatMapM made)
  -- The solver that advises on proofs knows positions, but not prefixes or permutations.
  let uses (fact : Expr) (name : Name) := (fact.find? (·.isConstOf name)).isSome
  let length (fact : Expr) := (applications fact).size + 8 * [``List.take, ``List.Perm].countP (uses fact)
  -- A monadic term does not read back from its text.
  let sized := ((others.filter (!uses · ``Id.run)).map fun fact => (length fact, fact)).toList.mergeSort (·.1 ≤ ·.1)
  return #[extents, bounds.filter (!extents.contains ·), (sized.take maxCandidates).toArray.map (·.2)]

end Swarm.Loop
