import Swarm.Loop.Setting

/-! Guesses at an invariant that come from the goal: each of its parts, as far as the loop has come. -/

namespace Swarm.Loop
open Lean Meta

/-- Splits conjunctions, equivalences and branches, and tries the state's values as witnesses. -/
private partial def parts (setting : Setting) (proposition : Expr) (depth := 0) : MetaM (Array Expr) := do
  let proposition := proposition.cleanupAnnotations.headBeta
  let go := (parts setting · depth)
  let witnessed (predicate : Expr) : MetaM (Array Expr) := do
    if depth ≥ 2 then return #[]
    lambdaTelescope predicate fun xs body => do
      let values ← xs.filterM (notM <| isProof ·)
      let found ← values.foldlM (init := ← parts setting body (depth + values.size)) fun facts x => do
        let witnesses ← ofType (← inferType x) setting.values
        return facts.flatMap fun fact => if fact.containsFVar x.fvarId! then witnesses.map (fact.replaceFVar x) else #[fact]
      return found.filter fun fact => xs.all (!fact.containsFVar ·.fvarId!)
  if let some app ← matchMatcherApp? proposition then return ← app.alts.flatMapM witnessed
  match_expr proposition with
  | And a b => return (← go a) ++ (← go b)
  | Or a b => return #[proposition] ++ (← go a) ++ (← go b)
  | Iff a b => return (← go (← mkArrow a b)) ++ (← go (← mkArrow b a))
  | ite _ _ _ a b => return (← go a) ++ (← go b)
  | Not a => if a.isAppOf ``Exists then go (← mkArrow a (.const ``False [])) else return #[proposition]
  | Exists _ predicate => return #[proposition] ++ (← witnessed predicate)
  | _ =>
    let .forallE name premise body info := proposition | return #[proposition]
    if let (some (type, predicate), false) := (premise.app2? ``Exists, body.hasLooseBVars) then
      return ← go (← withLocalDeclD `k type fun k => do mkForallFVars #[k] (← mkArrow (predicate.beta #[k]) body))
    withLocalDecl name info premise fun x => do
      -- No one value is the witness for every `x`.
      let isPremise ← isProp premise
      let depth := if isPremise then depth else 2
      (← parts setting (body.instantiate1 x) depth).mapM (mkForallFVars #[x] ·)

/-- The fact with a quantified position limited to a range, and without the premises that speak of the result. -/
private def limited (setting : Setting) (fact : Expr) : MetaM (Array Expr) :=
  forallTelescope fact fun xs body => do
    let kept ← xs.filterM fun x => return body.containsFVar x.fvarId! || !(← inferType x).containsFVar setting.result.fvarId!
    let indices := ((applications body).filterMap read?).map (·.2) |>.filter fun e => !e.hasLooseBVars && xs.any (e.containsFVar ·.fvarId!)
    let ranges ← (← ofType Nat.mkType (distinct (xs ++ indices))).flatMapM setting.ranges
    let mut found ← (if kept.size == xs.size then #[xs] else #[kept, xs]).flatMapM fun binders =>
      ranges.mapM fun range => do mkForallFVars binders (← mkArrow range body)
    if body.containsFVar setting.result.fvarId! && !kept.isEmpty then
      found := found ++ (← ranges.mapM fun range => do mkForallFVars kept (← mkArrow range (.const ``False [])))
    if let some (.const ``Nat _, predicate) := body.app2? ``Exists then
      found := found ++ (← withLocalDeclD `k Nat.mkType fun k => do setting.counters.mapM fun (counter, _) => do
        mkForallFVars xs (← mkAppM ``Exists #[← mkLambdaFVars #[k] (mkAnd (← mkLt k counter) (predicate.beta #[k]))]))
    return found.push (← mkForallFVars kept body)

/-- Those of the changed terms that differ and still make sense. -/
private def changed (term : Expr) (variants : Array Expr) : MetaM (Array Expr) :=
  (distinct variants).filterM fun variant => pure (variant != term) <&&> isTypeCorrect variant

private def swap (term old new : Expr) : Expr := term.replace fun e => if e == old then new else none

/-- The term about the part of the input that the loop has read. -/
private def ofPrefix (setting : Setting) (term : Expr) : MetaM (Array Expr) := do
  changed term <| ← setting.counters.flatMapM fun (counter, start) => do
    let ranges := (applications term).filter (·.isAppOfArity ``List.range 1) |>.map fun range => swap term range (.app range.appFn! counter)
    let reached := if start.nat? == some 0 then #[counter] else #[counter, mkNatSub counter (mkNatLit 1)]
    let numbers := (← ofType Nat.mkType setting.inputs).flatMap fun input => (distinct (reached ++ setting.counted)).map (swap term input)
    let pairings ← ((applications term).filter fun e => !e.hasLooseBVars && [``List.zipWith, ``List.zip].any e.isAppOf).mapM
      fun list => swap term list <$> mkAppM ``List.take #[counter, list]
    return pairings ++ ranges ++ numbers ++ (← setting.sequences.flatMapM fun sequence => do
      let list ← asList sequence
      let read ← mkAppM ``List.take #[counter, list]
      let wasRead ← withLocalDeclD `x (← whnfR (← inferType list)).appArg! fun x => do mkLambdaFVars #[x] (← mkAppM ``Membership.mem #[read, x])
      let ofMembers := term.replace fun e =>
        if e.isAppOfArity ``Membership.mem 5 && #[sequence, list].contains (e.getArg! 3) && e.appArg!.isBVar then wasRead.beta #[e.appArg!] else none
      return #[swap term list read, ofMembers, swap term (← sizeOf sequence) counter])

/-- The term about what is left to do, with the state in place of what it started as. -/
private def ofRemainder (setting : Setting) (term : Expr) : MetaM (Array Expr) := do
  let walked ← setting.loop.walk?.toArray.mapM fun walk => return (← walk.rest setting.state, walk.source)
  let pairs := walked ++ (setting.state.zip setting.loop.initial).filter (·.2.hasFVar)
  let outsideFunctions (new old : Expr) := term.replace fun e => if e == old then new else if e.isLambda then e else none
  changed term (pairs.flatMap fun (new, old) => #[outsideFunctions new old, swap term old new])

/-- A value of the state is a term of the goal so far, or makes it up together with what is left. -/
def accumulations (setting : Setting) : MetaM (Array Expr) := do
  let terms := distinct (applications setting.goal) |>.filter fun term =>
    term.hasFVar && !term.hasLooseBVars && !term.containsFVar setting.result.fvarId!
  let values ← setting.state.flatMapM fun x => do
    return #[x] ++ (← if (← elementType? x).isNone then pure #[] else attempts #[mkAppM ``Array.toList #[x], mkAppM ``List.reverse #[x]])
  -- What the goal says of every position, said of the one that the loop is at.
  let current ← (applications setting.goal).flatMapM fun term => do
    unless term.hasLooseBVars && term.getAppArgs.all (!·.isForall) && !term.containsFVar setting.result.fvarId! do return #[]
    setting.counters.flatMapM fun (counter, _) => do
      let here := swap (term.instantiate (.replicate term.looseBVarRange counter)) (mkNatAdd counter (mkNatLit 1)) counter
      unless here.isApp && (← isTypeCorrect here) do return #[]
      (← ofType (← inferType here) (setting.state.filter (!setting.isCounter ·))).flatMapM fun x =>
        attempts #[mkEq x here, mkLE x here, mkLE here x]
  (distinct current ++ ·) <$> terms.flatMapM fun term => do
    let fitting ← ofType (← inferType term) values
    if fitting.isEmpty then return #[]
    let (done, left) := (← ofPrefix setting term, ← ofRemainder setting term)
    fitting.flatMapM fun x => do
      let joined ← left.flatMapM fun rest => attempts #[mkAdd x rest, mkMul x rest, mkAppM ``HAppend.hAppend #[x, rest], mkAppM ``HAppend.hAppend #[rest, x]]
      return (← (done ++ left).mapM (mkEq x)) ++ (← joined.mapM (mkEq · term))

/-- A bound, made tight by a number of the state that counts what is left of it. -/
private def withSlack (setting : Setting) (fact : Expr) : MetaM (Array Expr) := do
  let some (type, _, low, high) := fact.app4? ``LE.le | return #[]
  unless setting.mentionsState low && !setting.mentionsState high do return #[]
  let factors := if high.isAppOfArity ``HMul.hMul 6 then #[high.appFn!.appArg!, high.appArg!].filter (·.nat?.isSome) else #[]
  (← ofType type (setting.values.filter (!·.occurs fact))).flatMapM fun x => do
    (#[x] ++ (← factors.mapM (mkMul · x))).flatMapM fun slack => do
      let total ← mkAdd low slack
      return #[← mkEq total high, ← mkLE total high]

def fromGoal (setting : Setting) : MetaM (Array Expr) := do
  let result := setting.result
  let positions ← ofType Nat.mkType (setting.values.filter (!setting.isCounter ·))
  let reads ← setting.sequences.flatMapM fun sequence => attempts (positions.map (entry sequence))
  let standIns ← ofType (← inferType result) (distinct (setting.exits.filter (!·.containsFVar setting.element.fvarId!) ++ setting.values ++ reads))
  let facts := distinct (← parts setting setting.goal)
  let variants := facts ++ (← facts.flatMapM (limited setting)) ++ (← facts.flatMapM (ofPrefix setting))
  let found ← (distinct variants).flatMapM fun fact =>
    if fact.containsFVar result.fvarId! then standIns.mapM (settled <| fact.replaceFVar result ·) else pure #[fact]
  return found ++ (← found.flatMapM (withSlack setting))

end Swarm.Loop
