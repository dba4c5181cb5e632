import Swarm.Arithmetic.Instances

/-! Far terms of a sequence that the hypotheses define by a recurrence. -/

namespace Swarm.Arithmetic
open Lean Meta

structure Sequence where
  function : Expr
  name : String
  rule : Rule
  /-- The rule's left side is the term number `n + offset`. -/
  offset : Int
  /-- The number of the first term in `values`. -/
  first : Nat
  /-- How many terms the hypotheses give. -/
  order : Nat
  values : Array Rat

private def maxTerms := 5000
private def maxBits := 4000

private def Sequence.extend (sequence : Sequence) (last : Nat) : Option Sequence := do
  let right := (← comparison? sequence.rule.conclusion).right
  let mut values := sequence.values
  for index in [sequence.first + values.size : last + 1] do
    let n : Rat := (index - sequence.offset : Int)
    guard (sequence.rule.allows #[n])
    let earlier := values
    let value ← right |> value? fun term => bound #[n] term <|> do
      let { function, arguments := #[index] } ← call? (bound #[n]) term | none
      guard (function == sequence.function && sequence.first ≤ index.num)
      earlier[index.num.toNat - sequence.first]?
    guard ((value.num.natAbs * value.den).log2 < maxBits)
    values := values.push value
  return { sequence with values }

private def Sequence.of? (survey : Survey) (rule : Rule) : MetaM (Option Sequence) := OptionT.run do
  guard (rule.domains == #[.nat])
  let left ← OptionT.mk (pure (defined? rule.conclusion))
  let indexAt (n : Rat) := (call? (bound #[n]) left).map (·.arguments)
  let (some #[a], some #[b]) := (indexAt 1000, indexAt 1001) | failure
  let given := (survey.hypotheses.filterMap fun hypothesis => do
    let { function, arguments := #[index] } ← call? (fun _ => none) (← defined? hypothesis.type) | none
    guard (function == left.getAppFn)
    return (index.num.toNat, ← constant? hypothesis.type.appArg!)).qsort (·.1 < ·.1)
  guard (b - a == 1 && !given.isEmpty && given.map (·.1) == Array.range' given[0]!.1 given.size)
  return {
    rule, function := left.getAppFn, name := ← argument left.getAppFn, offset := a.num - 1000
    first := given[0]!.1, order := given.size, values := given.map (·.2) }

private def plus (text : String) (amount : Int) : String :=
  if amount == 0 then text else if amount > 0 then s!"{text} + {amount}" else s!"{text} - {-amount}"

private def Sequence.claim (sequence : Sequence) (index : Nat) : String :=
  s!"{sequence.name} {index} = {numeral sequence.values[index - sequence.first]!}"

private def maxPeriod := 60

private def Sequence.period? (sequence : Sequence) : Option Nat :=
  let { values, order, .. } := sequence
  (List.range' 1 maxPeriod).find? fun period =>
    values.size > 3 * period + order && values.extract period == values.take (values.size - period)

private def periodLemma (state : String) (period : Nat) : String :=
  provedBy (s!"have periodic (f : {state} → {state}) (a) (h : Nat.repeat f {period} a = a) (j r : Nat) :"
    ++ s!"\n    ({period} * j + r).repeat f a = r.repeat f a") #[
    "induction r with", "| succ r ih => exact congrArg f ih", "| zero =>", "  induction j with", "  | zero => rfl",
    s!"  | succ j ih => exact (congrArg (Nat.repeat f {period}) ih).trans h"]

/-- The recurrence as a function on the last few terms, which the kernel then runs, for one period if there is one. -/
private def Sequence.proof (sequence : Sequence) (wanted : Array Nat) : MetaM (Array String) := do
  let { function, name, rule, offset, first, order, values } := sequence
  let type := (← inferType function).bindingBody!
  let taken := (← visibleLocals).map (·.userName)
  let names ← (Array.range order).foldlM (init := #[]) fun names _ => names.push <$> freshName "a" (taken ++ names)
  let counter ← freshName "n" (taken ++ names)
  let (next, counts) ← withLocalDeclD counter (mkConst ``Nat) fun n => withLocalDeclsDND (names.map (·, type)) fun earlier => do
    let right := rule.conclusion.appArg!.replace fun term => do
      let { arguments := #[index], .. } ← call? (bound #[1000]) term | none
      earlier[(index.num + order - 1000 - offset).toNat]?
    return (bare (← argument (right.instantiate1 n)), right.hasLooseBVars)
  let start := (first + order : Nat) - offset
  let withCounter (head : String) (rest : Array String) := if counts then #[head] ++ rest else rest
  let tuple (head : String) (rest : Array String) := s!"({joined ", " (withCounter head rest)})"
  let parts := withCounter "Nat" (.replicate order (← argument type))
  let state := joined " × " parts
  let variables := names.map toString
  let step := s!"(fun ({tuple (toString counter) variables} : {state}) => {tuple s!"{counter} + 1" ((variables.extract 1).push next)})"
  let window := tuple (plus "k" start) ((Array.range order).map fun i : Nat => s!"{name} ({plus "k" (first + i)})")
  let instance_ := rule.applied #[s!"({plus "k" start})"] "omega"
  let iterated := provedBy s!"have iterated (k : Nat) : {window} = k.repeat {step} {tuple (toString start) ((values.take order).map numeral)}" #[
    "induction k with", s!"| zero => clear {rule.name}; simp only [Nat.repeat]; grind", "| succ k ih =>", "  rw [Nat.repeat, ← ih]",
    s!"  exact {(parts.size - 1).repeat (s!"Prod.ext rfl ({·})") instance_}"]
  let period? := if counts then none else sequence.period?
  let oldest := (if counts then ".2" else "") ++ if order > 1 then ".1" else ""
  return #[iterated] ++ period?.toArray.map (periodLemma state) ++ wanted.map fun index =>
    let steps := index - first
    let run := period?.elim s!"iterated {steps}" fun period =>
      s!"(iterated ({period} * {steps / period} + {steps % period})).trans (periodic _ _ (by decide +kernel) _ _)"
    s!"have : {sequence.claim index} := ({if oldest.isEmpty then run else s!"congrArg (·{oldest}) ({run})"}).trans (by decide +kernel)"

def recurrences (survey : Survey) (rules : Array Rule) : MetaM (Array Choice) :=
  rules.filterMapM fun rule => do
    let some sequence ← Sequence.of? survey rule | return none
    let wanted := (callsIn (fun _ => none) survey.target).filter (·.function == sequence.function) |>.filterMap (·.arguments[0]?)
    let wanted := (wanted.map (·.num.toNat)).toList.eraseDups.toArray.filter (sequence.first + sequence.order ≤ ·)
    let some last := wanted.max?.filter (· ≤ maxTerms) | return none
    let some sequence := sequence.extend last | return none
    let proof ← sequence.proof wanted
    let equations := wanted.map fun index => s!"‹{sequence.claim index}›"
    return some { kind := "far_terms", slots := [("values", lines proof), ("equations", joined ", " equations)] }

end Swarm.Arithmetic
