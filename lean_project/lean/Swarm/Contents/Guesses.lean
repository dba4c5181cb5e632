import Swarm.Contents.Measures
import Swarm.Export.Code
import Swarm.Loop.Setting

/-! Guesses at what a function does to the elements of its arguments. Most are false, and the lab sorts them out. -/

namespace Swarm.Contents
open Lean Meta Loop

structure Guess where
  /-- How tactics take it: see `LawKind` in swarm/lab/messages.py. -/
  kind : String
  /-- What it is about, for its name. -/
  topic : String
  statement : Expr
  /-- The order, if it says that the function sorts. -/
  order? : Option Expr := none

/-- The arguments of a call, by what they are to lists of `element`. -/
structure Arguments where
  element : Expr
  /-- The structures and the single elements, as lists, in order. -/
  pieces : Array Expr
  lists : Array Expr
  elements : Array Expr
  numbers : Array Expr
  tests : Array Expr
  maps : Array Expr
  orders : Array Expr

private def app (function : Name) (arguments : Array Expr) : MetaM Expr := mkAppM function arguments

private def elementOf? (list : Expr) : MetaM (Option Expr) := return (← whnfR (← inferType list)).app1? ``List

private def asProposition (truth : Expr) : MetaM Expr := do if ← isProp truth then pure truth else mkEq truth (toExpr true)

/-- On numbers the usual ones, as `simp` would leave them; on other elements, the relations that are at hand. -/
private def ordersOn (measures : Measures) (element : Expr) (relations : Array Expr) : MetaM (Array Expr) :=
  withLocalDeclsDND #[(`u, element), (`v, element)] fun xs => do
    let (u, v) := (← measures.read xs[0]!, ← measures.read xs[1]!)
    let isNumber := [``Nat, ``Int].any (← whnfR (← inferType u)).isConstOf
    let bodies ← attempts <| if isNumber then #[mkLt u v, mkLE u v, mkLt v u, mkLE v u] else
      relations.map fun relation => do asProposition (← mkAppM' relation xs)
    bodies.mapM (mkLambdaFVars xs)

/-- What the function's own text asks of one element, and what it makes of one, as functions. -/
private def perElement (call : Expr) : MetaM (Array Expr × Array Expr) := do
  let some (source, _) ← Export.sourceOf call.getAppFn.constName! call.getAppFn.constLevels! | return (#[], #[])
  let (outer, env, found) := (← getLCtx, ← getEnv, ← IO.mkRef (#[], #[]))
  let abstracted (term : Expr) : MetaM (Array Expr) := do
    let #[x] := (collectFVars {} term).fvarIds.filter (!outer.contains ·) | return #[]
    if term.isFVar || call.getAppFn.occurs term then return #[] else return #[(← mkLambdaFVars #[.fvar x] term).eta]
  forEachExpr (source.beta call.getAppArgs) fun e => do
    if e.isIte then
      let asked ← ((e.getArg! 1).eq?.filter (·.2.2 == toExpr true)).elim (pure (mkApp2 (.const ``Decidable.decide []) (e.getArg! 1) (e.getArg! 2))) (pure ·.2.1)
      let tests ← #[asked, .app (.const ``Bool.not []) asked].flatMapM abstracted
      found.modify (.map (· ++ tests) id)
    else if e.getAppFn.constName?.any env.isConstructor then
      let maps ← e.getAppArgs.flatMapM abstracted
      found.modify (.map id (· ++ maps))
  return (← found.get).map distinct distinct

private def Arguments.of (measures : Measures) (relations values : Array Expr) (call element : Expr) : MetaM Arguments := do
  let (ownTests, maps) ← perElement call
  let read ← values.mapM measures.read
  let elements ← ofType element values
  let lists ← ofType (← app ``List #[element]) read
  let test ← mkArrow element (.const ``Bool [])
  let binary ← ofType (← mkArrow element test) values
  let pieces ← (values.zip read).filterMapM fun (value, list) =>
    if elements.contains value then some <$> mkListLit element [value] else pure (Option.guard lists.contains list)
  return {
    element, pieces, lists, elements, maps, numbers := ← ofType Nat.mkType read, orders := ← ordersOn measures element relations
    tests := (← ofType test (values ++ ownTests)) ++ (← ofType (← mkArrow element (.sort .zero)) values) ++ binary.flatMap fun relation => elements.map relation.app }

private def joined (pieces : List Expr) : MetaM Expr :=
  pieces.dropLast.foldrM (init := pieces.getLast!) fun piece rest =>
    if piece.isAppOf ``List.cons then app ``List.cons #[piece.appFn!.appArg!, rest] else app ``HAppend.hAppend #[piece, rest]

private def arrangements : List Expr → List (List Expr)
  | [a, b] => [[a, b], [b, a]]
  | [a, b, c] => [[a, b, c], [b, a, c], [a, c, b], [b, c, a], [c, a, b], [c, b, a]]
  | [a] => [[a]]
  | _ => []

/-- The library's lists that a result may be. -/
private def counterparts (given : Arguments) (values read : Array Expr) : MetaM (Array Expr) := do
  let whole := (arrangements given.pieces.toList).toArray
  let turned := (whole.filter fun pieces => pieces.length ≤ 2 && given.lists.contains pieces.head!).map fun pieces => do
    joined ((← app ``List.reverse #[pieces.head!]) :: pieces.tail)
  let parts := (given.lists.filter fun _ => given.lists.size == 1).flatMap fun list =>
    #[``List.tail, ``List.dropLast].map (app · #[list]) ++ given.numbers.flatMap (fun n => #[``List.take, ``List.drop].map (app · #[n, list]))
      ++ given.tests.flatMap (fun p => #[``List.filter, ``List.takeWhile, ``List.dropWhile, ``List.eraseP].map (app · #[p, list]))
      ++ given.elements.flatMap fun x => #[app ``List.erase #[list, x], withLocalDeclD `y given.element fun y => do
        app ``List.filter #[← mkLambdaFVars #[y] (← app ``bne #[y, x]), list]]
  let others := if read.size != 2 then #[] else #[app ``List.map read, app ``List.zip read, app ``List.replicate #[read[0]!, values[1]!]]
  attempts (whole.map joined ++ turned ++ parts ++ others ++ given.maps.flatMap fun function => read.map (app ``List.map #[function, ·]))

private def sorted (order list : Expr) : MetaM Expr := app ``List.Pairwise #[order, list]

/-- Short of saying what a list is: which elements it has. -/
private def contents (given : Arguments) (result : Expr) : MetaM (Array Guess) := do
  if given.pieces.isEmpty then return #[]
  let whole ← joined ((given.pieces.filter (!given.lists.contains ·)) ++ given.lists).toList
  withLocalDeclD `y given.element fun y => do
    let has (list : Expr) := app ``Membership.mem #[list, y]
    let among (parts : Array Expr) := parts.pop.foldr mkOr parts.back!
    let inLists ← given.lists.mapM has
    let anywhere := among ((← given.elements.mapM (mkEq y)) ++ inLists)
    let sublists : Array Guess ← given.lists.mapM fun list => return { kind := "fact", topic := "sublist", statement := ← app ``List.Sublist #[result, list] }
    let same : Array Guess := #[
      { kind := "permutation", topic := "perm", statement := ← app ``List.Perm #[result, whole] },
      { kind := "rule", topic := "mem", statement := ← mkForallFVars #[y] (mkIff (← has result) anywhere) }]
    return (same ++ sublists).push { kind := "members", topic := "mem", statement := ← mkForallFVars #[y] (← mkArrow (← has result) anywhere) }

/-- That a list is sorted: always, or else when one or all of the arguments are. -/
private def sortedness (given : Arguments) (result order : Expr) : MetaM (Array Guess) := do
  let assumed := #[#[]] ++ given.lists.map (#[·]) ++ if given.lists.size > 1 then #[given.lists] else #[]
  let comparison := order.getLambdaBody
  let name := match comparison.isAppOf ``LT.lt, comparison.isAppOf ``LE.le, comparison.getAppArgs.back?.any (·.hasLooseBVar 0) with
    | true, _, true => "_lt" | true, _, false => "_gt" | _, true, true => "_le" | _, true, false => "_ge" | _, _, _ => ""
  assumed.mapM fun lists => return {
    kind := "sorted", topic := s!"pairwise{name}", order? := if lists.isEmpty then order else none
    statement := ← mkArrowN (← lists.mapM (sorted order)) (← sorted order result) }

private def propositions (given : Arguments) : MetaM (Array Expr) := do
  if let #[a, b] := given.lists then
    return ← attempts (#[``Eq, ``List.Perm, ``List.IsPrefix, ``List.Sublist, ``HasSubset.Subset].map (app · #[a, b]))
  let #[list] := given.lists | return #[]
  withLocalDeclD `y given.element fun y => do
    let member ← app ``Membership.mem #[list, y]
    let bounds := given.elements.flatMap fun x => given.orders.flatMap fun order => #[order.beta #[x, y], order.beta #[y, x]]
    let tests ← given.tests.mapM (asProposition <| ·.app y)
    let plain := #[← mkEq list (← mkListLit given.element []), ← app ``List.Nodup #[list]] ++ given.elements.map (member.replaceFVar y)
      ++ (← (distinct bounds ++ tests).mapM fun each => do mkForallFVars #[y] (← mkArrow member each))
      ++ (← tests.mapM fun each => do app ``Exists #[← mkLambdaFVars #[y] (mkAnd member each)])
    return plain ++ (← given.orders.mapM (sorted · list))

private def ofPredicate (given : Arguments) (call : Expr) : MetaM (Array Guess) := do
  let means (meaning : Expr) : MetaM Expr :=
    (do mkEq call (← mkDecide meaning)) <|> return mkIff (← asProposition call) meaning
  let searches ← (given.lists.zip given.elements).flatMapM fun (list, x) => given.orders.reverse.mapM fun order => do
    mkArrow (← sorted order list) (← means (← app ``Membership.mem #[list, x]))
  return ((← (← propositions given).mapM means) ++ searches).map ({ kind := "rule", topic := "eq", statement := · })

private def numbers (measures : Measures) (given : Arguments) : MetaM (Array Expr) := do
  let #[list] := given.lists | return #[]
  let total := withLocalDeclD `y given.element fun y => do
    let value ← measures.read y
    app ``List.sum #[← if value == y then pure list else do app ``List.map #[(← mkLambdaFVars #[y] value).eta, list]]
  attempts (#[app ``List.length #[list], total] ++ given.elements.map (app ``List.count #[·, list]) ++ given.tests.map (app ``List.countP #[·, list]))

/-- Groups of guesses about a call on variables, the best of each first. One of the first group says all there is. -/
def guesses (measures : Measures) (relations values : Array Expr) (call : Expr) : MetaM (Array (Array Guess)) := do
  let (result, read) := (← measures.read call, ← values.mapM measures.read)
  let some element := (← (#[result] ++ read).filterMapM elementOf?)[0]? | return #[]
  let given ← Arguments.of measures relations values call element
  let equations (others : Array Expr) : MetaM (Array Guess) :=
    return (← attempts (others.map (mkEq result))).map ({ kind := "rule", topic := "eq", statement := · })
  if (← elementOf? result).isSome then
    return #[← equations (← counterparts given values read), ← contents given result] ++ (← given.orders.mapM (sortedness given result))
  let type ← whnfR (← inferType call)
  return #[← if type.isProp || type.isConstOf ``Bool then ofPredicate given call else equations (← numbers measures given)]

end Swarm.Contents
