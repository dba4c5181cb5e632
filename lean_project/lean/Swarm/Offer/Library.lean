import Swarm.Server.Vocabulary

/-! Calls of the core library's functions that `simp` and `grind` know too little about. -/

namespace Swarm.Offer
open Lean Meta

private def spelled (slots : List (String × Expr)) : MetaM (Option (List (String × String))) := OptionT.run <|
  slots.mapM fun (slot, term) => return (slot, ← OptionT.mk (spellArgument term))

private def onCall (call : Expr) : MetaM (Option Choice) := do
  let choice (kind : String) (terms : List (String × Expr)) := do
    let equation ← freshName "h" ((← visibleLocals).map (·.userName))
    return (← spelled terms).map fun texts => ({ kind, slots := ("equation", toString equation) :: texts } : Choice)
  let divided (type a b : Expr) :=
    if b.hasFVar && [``Nat, ``Int].any type.isConstOf then choice s!"{type}_division" [("dividend", a), ("divisor", b)] else pure none
  let opened (option : Expr) := if (read? option).isSome || option.isIte || option.isDIte then pure none else choice "defaulted" [("term", option)]
  let cut (n list : Expr) := choice "cut" [("count", n), ("list", list)]
  let beheaded (list : Expr) := if list.isFVar then choice "head" [("list", list)] else pure none
  match_expr call with
  | HMod.hMod type _ _ _ a b => divided type a b
  | HDiv.hDiv type _ _ _ a b => divided type a b
  | Option.getD _ option _ => opened option
  | Option.get! _ _ option => opened option
  | List.head! _ _ list => beheaded list
  | List.headD _ list _ => beheaded list
  | List.tail _ list => beheaded list
  | List.drop _ n list => cut n list
  | List.takeWhile _ test list => choice "span" [("test", test), ("list", list)]
  | List.dropWhile _ test list => choice "span" [("test", test), ("list", list)]
  | _ => return none

/-- A witness that is bounded from below may as well be the greatest of its bounds. -/
private def leastWitness (target : Expr) : MetaM (Array Choice) := do
  let some (_, .lam _ _ body _) := target.app2? ``Exists | return #[]
  let bounds := distinct <| (applications body).filterMap fun e => (e.app4? ``LE.le).bind fun (_, _, low, high) =>
    if high == .bvar 0 && !low.hasLooseBVars then some low else none
  unless bounds.size == 2 do return #[]
  let some greatest ← observing? (mkAppM ``Max.max bounds) | return #[]
  return (← spelled [("witness", greatest)]).toArray.map ({ kind := "number_witness", slots := ·, penalty := -0.5 })

/-- The lemmas that turn a claim about machine words into one about their bits, and into one about their values. -/
private def ofWords (survey : Survey) : Array (String × Array String) :=
  let all := #[``UInt8, ``UInt16, ``UInt32, ``UInt64]
  let named (types : Array Name) (turned : String) (lemmas : Array String) :=
    types.flatMap fun type => #[s!"← {type}.{turned}"] ++ lemmas.map (s!"{type}.{·}")
  let mentioned := all.filter fun type => survey.inTarget.any (·.getAppArgs.any (·.isConstOf type))
  #[("bitwise", named (all.filter fun type => survey.variables.any (·.type.isConstOf type)) "toBitVec_inj"
      #["xor", "land", "lor", "toBitVec_xor", "toBitVec_and", "toBitVec_or", "toBitVec_not"]),
    ("word_values", named mentioned "toNat_inj" #["le_iff_toNat_le", "lt_iff_toNat_lt", "toNat_sub"] ++ mentioned.map (s!"apply_ite {·}.toNat")),
    ("word_bounds", (all.filter fun type => survey.variables.any (·.type.isConstOf type)).map (s!"{·}.toNat_lt"))]

/-- The string variables whose characters the goal looks at, each as `String.ofList` of a new list. -/
private def onStrings (survey : Survey) : MetaM (Array Choice) := do
  let isRead (x : Expr) := (survey.inTarget ++ survey.inHypotheses).any fun e => [``String.toList, ``String.length].any e.isAppOf && x.occurs e
  let strings := (survey.variables.filter fun x => x.type.isConstOf ``String && isRead x.toExpr).map (·.userName)
  let lines := strings.map fun name => s!"obtain ⟨{name}, rfl⟩ : ∃ cs, {name} = String.ofList cs := ⟨{name}.toList, String.ofList_toList.symm⟩"
  return if lines.isEmpty then #[] else #[{ kind := "strings", slots := [("as_lists", "\n".intercalate lines.toList)] }]

def library (survey : Survey) : MetaM Offer := do
  let everywhere := survey.inTarget ++ survey.inHypotheses
  let choices ← (distinct (everywhere.filter (!·.hasLooseBVars))).filterMapM onCall
  let ordersCharacters (e : Expr) := [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt].any e.isAppOf && (e.getArg! 0).isConstOf ``Char
  let readsCode (e : Expr) := e.getAppFn.constName?.any (·.getPrefix == ``Char) && e.hasFVar && !e.hasLooseBVars
  let codes := everywhere.filter readsCode
  return {
    traits := traitsOf [
      ("characters", !codes.isEmpty || everywhere.any ordersCharacters),
      ("changes_case", codes.any fun e => [``Char.toLower, ``Char.toUpper, ``Char.ofNat].any e.isAppOf)]
    lists := ofWords survey
    choices := (← onStrings survey) ++ (choices.toList.eraseDupsBy fun a b => a.kind == b.kind && a.slots == b.slots).toArray ++ (← leastWitness survey.target) }

end Swarm.Offer
