import Swarm.Loop.Shape

/-! The loops of a goal, and what the proof of a loop's lemma needs next. -/

namespace Swarm.Offer
open Lean Meta Loop

/-- A hypothesis `rest = xs.drop i`, as its three terms. -/
private def remainder? (hypothesis : LocalDecl) : Option (Expr × Expr × Expr) := do
  let (_, rest, dropped) ← hypothesis.type.eq?
  guard (dropped.isAppOfArity ``List.drop 3 && (dropped.getArg! 1).isFVar)
  return (rest, dropped.appArg!, dropped.getArg! 1)

private def onLoop (survey : Survey) (loop : Shape) (number : Nat) : MetaM Choice := do
  let slots := [("loop", toString number)]
  if loop.kind != .recursion then return { kind := if loop.kind == .fold then "fold" else "for", slots, penalty := number.toFloat }
  let name := loop.call.getAppFn.constName!
  let function := (privateToUserName name).components.map toString
  let ghosts ← (survey.hypotheses.filterMap remainder?).filterMapM fun (rest, _, index) => do
    if loop.call.getAppArgs.contains rest && !index.occurs loop.call then pure s!"generalizing {← ppExpr index}" else pure none
  -- `fun_induction` looks for a function's call only in the target.
  let call ← if survey.inTarget.contains loop.call then spell name else
    (·.getD "_") <$> withOptions (·.setBool `pp.fieldNotation.generalized false) (spellTerm loop.call)
  return { kind := "loop", penalty := number.toFloat, slots := slots ++ [
    ("function", ← spell name), ("call", call), ("name", "_".intercalate (function.drop (function.length - 2))), ("generalizing", ghosts[0]?.getD "")] }

/-- A hypothesis `i < xs.length`, where the goal speaks of the first `i` elements. -/
private def onPosition (survey : Survey) (hypothesis : LocalDecl) : MetaM (Array Choice) := do
  let some (_, _, index, size) := hypothesis.type.app4? ``LT.lt | return #[]
  unless index.isFVar && size.isAppOfArity ``List.length 2 do return #[]
  let isPrefix (e : Expr) := e.isAppOfArity ``List.take 3 && e.appArg! == size.appArg! && index.occurs (e.getArg! 1)
  let (true, some list) := ((survey.inTarget ++ survey.inHypotheses).any isPrefix, ← spellArgument size.appArg!) | return #[]
  let taken := (← visibleLocals).map (·.userName)
  let names ← [("earlier", "earlier"), ("element", "x"), ("later", "later"), ("parts", "parts"), ("member", "member"), ("count", "count")].mapM
    fun (slot, name) => return (slot, toString (← freshName name taken))
  return #[{ kind := "position", slots := names ++ [
    ("hypothesis", toString hypothesis.userName), ("index", toString (← ppExpr index)), ("list", list)] }]

private def onHypothesis (survey : Survey) (hypothesis : LocalDecl) : MetaM (Array Choice) := do
  let slots := [("hypothesis", toString hypothesis.userName)]
  if let some (rest, list, index) := remainder? hypothesis then
    let (some size, true) := (← spellTerm (← mkAppM ``List.length #[list]), rest.isAppOf ``List.cons || rest.isAppOf ``List.nil) | return #[]
    let bound ← freshName "hi" ((← visibleLocals).map (·.userName))
    return #[{ kind := if rest.isAppOf ``List.nil then "walked" else "walking"
               slots := slots ++ [("index", toString (← ppExpr index)), ("size", size), ("bound", toString bound)] }]
  if let some (type, remainder, zero) := hypothesis.type.eq? then
    if type.isAppOf ``ForInStep && zero.isApp && zero.appArg!.isFVar then return #[{ kind := "round_result", slots }]
    if remainder.isAppOfArity ``HMod.hMod 6 && (remainder.getArg! 0).isConstOf ``Nat && remainder.appArg!.isFVar && zero.nat? == some 0 then
      let taken := (← visibleLocals).map (·.userName)
      return #[{ kind := "divisor", slots := ("names", s!"{← freshName "q" taken}, {← freshName "hq" taken}") :: slots }]
  unless hypothesis.userName.toString.startsWith "ih" do return #[]
  -- An index that the program lacks cannot be read off the goal.
  let .forallE name (.const ``Nat _) _ _ := hypothesis.type | return #[{ kind := "round", slots := ("next", "") :: slots }]
  let isGhost := survey.variables.any (·.userName == name) && !hypothesis.type.getForallBody.hasLooseBVar (hypothesis.type.getNumHeadForalls - 1)
  return #[{ kind := "round", slots := ("next", if isGhost then s!"({name} + 1)" else "") :: slots }]

/-- Unlike `simp`, `unfold` also reaches the `Decidable` instances, which would otherwise still speak of the program. -/
private def unfolding (survey : Survey) : MetaM (Array Choice) := do
  let plain := survey.vocabulary.definitions.filter (!·.isRecursive)
  let mut (names, target) := (#[], survey.target)
  for definition in plain do
    if (target.find? (·.isConstOf definition.name)).isSome then
      names := names.push (← spell definition.name)
      target ← deltaExpand target (· == definition.name)
  return if names.isEmpty then #[] else #[{ kind := "unfolding", slots := [("names", " ".intercalate names.toList)] }]

/-- Whether a loop sits in a branch of an `if` or a `match`. -/
private def isGuarded (env : Environment) (survey : Survey) : Bool :=
  let hasLoop (e : Expr) := (e.find? fun part => [``List.foldl, ``ForIn.forIn].any part.isConstOf ||
    (part.isConst && (survey.vocabulary.find? part).any (·.isRecursive))).isSome
  survey.inTarget.any fun e => isBranch env e && !e.hasLooseBVars && hasLoop e &&
    !(if e.isIte || e.isDIte then #[e.getArg! 1] else discriminants env e).any hasLoop

private partial def hasWitness (proposition : Expr) : Bool :=
  proposition.isAppOf ``Exists || proposition.and?.any fun (a, b) => hasWitness a || hasWitness b

def programs (survey : Survey) : MetaM Offer := do
  let mentions (names : List Name) (terms : Array Expr) := terms.any fun e => names.any e.isAppOf
  let everywhere := survey.inTarget ++ survey.inHypotheses
  let (env, loops) := (← getEnv, ← all survey)
  let others ← survey.vocabulary.definitions.filterM fun other =>
    return !loops.any (·.call.isAppOf other.name) && !(← isReducible other.name)
  let plain := survey.vocabulary.definitions.filter (!·.isRecursive) |>.map (·.name)
  let specifications ← plain.filterM fun name => return (← getConstVal name).type.getForallBody.isProp
  let hasNext (name : Name) := everywhere.any fun e => e.isAppOf name && e.getAppArgs.any fun count =>
    count.isAppOf ``Nat.succ || (count.isAppOfArity ``HAdd.hAdd 6 && count.appArg!.nat? == some 1)
  let isOverNumbers (e : Expr) := e.isAppOfArity ``Exists 2 && (e.getArg! 0).isConstOf ``Nat
  let numerals ← (everywhere.filter fun e => e.isAppOfArity ``Nat.toDigits 2 && e.appArg!.isFVar && !e.hasLooseBVars).toList.eraseDups.mapM
    fun e => return ({ kind := "numeral", slots := [("number", toString (← ppExpr e.appArg!))] } : Choice)
  let halved ← (survey.inTarget.filter fun e => e.isAppOfArity ``HPow.hPow 6 && e.appArg!.isAppOfArity ``HDiv.hDiv 6).filterMapM fun e =>
    (Option.guard Expr.isFVar (e.appArg!.getArg! 4)).mapM fun x =>
      return ({ kind := "halved_exponent", slots := [("number", toString (← ppExpr x))] } : Choice)
  let tests ← (survey.inTarget.filter fun e => [``Bool.and, ``Bool.or].any (e.isAppOfArity · 2) && loops.any (·.call == e.appArg!)).filterMapM
    fun e => return (← spellTerm e.appFn!.appArg!).map fun test => ({ kind := "short_circuit", slots := [("test", test)] } : Choice)
  let options := (survey.variables.filter (·.type.isAppOf ``Option)).map (s!"cases {·.userName}")
  let options : Array Choice := if options.isEmpty || options.size > 3 then #[] else
    #[{ kind := "options", slots := [("cases", " <;> ".intercalate options.toList)] }]
  let uses ← survey.hypotheses.flatMapM fun hypothesis => return (← onHypothesis survey hypothesis) ++ (← onPosition survey hypothesis)
  let isRead (e : Expr) := (read? e).isSome
  let indexes := mentions [``List.Pairwise, ``List.zipIdx] everywhere || everywhere.any isRead ||
    survey.vocabulary.definitions.any fun definition => (definition.body.find? isRead).isSome
  let hasLocalLoop := !survey.target.isEq && survey.vocabulary.definitions.any fun inner => inner.isRecursive && plain.contains inner.name.getPrefix
  let called := everywhere.filterMap (·.getAppFn.constName?) |>.filter (!isOwn env ·)
  return {
    traits := traitsOf [
      ("counts", !loops.isEmpty),
      ("positional", !loops.isEmpty || mentions [``List.zip, ``List.zipIdx] everywhere),
      ("guarded", isGuarded (← getEnv) survey),
      ("prefixes", mentions [``List.take] everywhere || hasNext ``List.range),
      ("unfinished", uses.any (·.kind == "round")),
      ("reads_cons", everywhere.any fun e => (read? e).any fun (list, position) => list.isAppOf ``List.cons && position.hasLooseBVars),
      ("mixed_reads", everywhere.any (·.isAppOf ``getElem) && everywhere.any fun e => e.isAppOf ``getElem! && e.hasLooseBVars),
      ("idle_run", everywhere.any isIdleRun),
      ("unopened", uses.any (·.kind == "round_result")),
      ("members", mentions [``List.Pairwise, ``List.Nodup, ``Membership.mem] everywhere),
      ("indexes", indexes), ("reads", indexes || mentions [``Array.toList, ``List.Nodup] everywhere),
      ("quantified", survey.hypotheses.any fun hypothesis =>
        (hypothesis.type.find? fun e => e.isForall && e.bindingDomain!.isConstOf ``Nat).isSome),
      ("existential", survey.hypotheses.any fun hypothesis => hasWitness hypothesis.type),
      ("nested", (survey.target.find? fun e => e.isAppOf ``Exists || (e.isForall && !e.isArrow)).isSome),
      ("local_definitions", (← visibleLocals).any (·.isLet)),
      ("intervals", everywhere.any fun e => e.isAppOf ``ForIn.forIn && e.getAppArgs.any (·.isAppOf ``Std.Rco.mk)),
      ("literal", survey.inTarget.any fun e => e.isEq && (e.getArg! 0).isConstOf ``Bool && (e.getArg! 1).isConst),
      ("equal_lists", everywhere.any fun e => (e.isEq || e.isAppOfArity ``Ne 3) && (e.getArg! 0).isAppOf ``List),
      ("numbered", everywhere.any isOverNumbers && mentions [``HPow.hPow] everywhere),
      ("writes", mentions [``Array.set!, ``Array.setIfInBounds, ``Array.push, ``Array.set, ``Array.modify] survey.inTarget),
      ("program", hasLocalLoop || survey.vocabulary.definitions.any fun definition => (definition.isRecursive && definition.loops) || (survey.vocabulary.definitions.any (·.isRecursive) && specifications.contains definition.name) ||
        definition.body.getUsedConstants.any [``Array, ``List.all, ``List.any, ``List.isPerm, ``List.foldl, ``Id.run, ``getElem!, ``String.toList, ``String.ofList].contains)
      ]
    lists := #[("beside_loop", ← others.mapM (spell ·.name)), ("plain", ← plain.mapM spell),
      ("called", called.toList.eraseDups.toArray.map toString)]
    choices := (← unfolding survey) ++ tests.take 1 ++ options ++ numerals.toArray ++ halved.take 1 ++ (← loops.mapIdxM fun number loop => onLoop survey loop number) ++ uses }

end Swarm.Offer
