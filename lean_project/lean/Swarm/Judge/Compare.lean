import Swarm.Judge.Graph
import Swarm.Judge.Summary

/-! Matches the replayed solution against the original's patterns. -/

namespace Swarm.Judge
open Lean

structure Comparison where
  /-- One for each of the original's own constants that matters. Any other is imported, and the same in both files. -/
  patterns : Std.HashMap Name (Constant Name Expr)
  /-- Declarations that must keep their names. Matchers and the like are numbered, so those go by their contents. -/
  named : Std.HashSet Name
  solution : Kernel.Environment

/-- A constant of the original and the one that takes its place in the solution. -/
abbrev Pair := Name × Name

private structure Matched where
  terms : Std.HashSet (Expr × Expr) := {}
  pairs : Array Pair := #[]

def display (name : Name) : String :=
  s!"`{privateToUserName name.eraseMacroScopes}`"

private def head (term : Expr) : String :=
  match term.getAppFn with
  | .const ``sorryAx _ => "a `sorry` that stands for data"
  | .const name _ => display name
  | .lit (.natVal number) => s!"`{number}`"
  | .lit (.strVal text) => text.quote
  | .sort level => s!"`Sort {level}`"
  | .bvar _ => "a variable"
  | .forallE .. => "a quantifier or hypothesis"
  | .lam .. => "a function"
  | .letE .. => "a `let`"
  | _ => "a projection"

private def difference (pattern term : Expr) : String :=
  let (old, new) := (head pattern, head term)
  if old == new then s!"it differs at {old}" else s!"it has {new} where the original has {old}"

private partial def Comparison.matchTerm (comparison : Comparison) (translate : Level → Level) (pattern term : Expr) :
    StateT Matched (Except String) Unit := do
  if pattern == wildcard || (← get).terms.contains (pattern, term) then return
  let recurse := comparison.matchTerm translate
  let matchLevel (a b : Level) := do
    unless a.isEquiv (translate b) do throw s!"it has the universe level `{b}` where the original has `{a}`"
  match pattern, term with
  | .app f a, .app g b => recurse f g; recurse a b
  | .lam _ a f _, .lam _ b g _ | .forallE _ a f _, .forallE _ b g _ => recurse a b; recurse f g
  | .letE _ a v f _, .letE _ b w g _ => recurse a b; recurse v w; recurse f g
  | .proj _ i a, .proj _ j b => if i == j then recurse a b else throw "it takes another field"
  | .sort a, .sort b => matchLevel a b
  | .const a us, .const b vs =>
    let own := comparison.patterns[a]?
    let mayBeRenamed := own.any (·.kind == .definition) && !comparison.named.contains a
    unless (a == b || mayBeRenamed) && us.length == vs.length do throw (difference pattern term)
    (us.zip vs).forM fun (u, v) => matchLevel u v
    if own.isSome then modify fun matched => { matched with pairs := matched.pairs.push (a, b) }
  | _, .mdata _ inner => recurse pattern inner
  | _, _ => unless (pattern.isBVar || pattern.isLit) && pattern == term do throw (difference pattern term)
  modify fun matched => { matched with terms := matched.terms.insert (pattern, term) }

/-- How the two differ, or else the pairs beneath them that must match as well. -/
def Comparison.matchPair (comparison : Comparison) (pair : Pair) : Except String (Array Pair) := do
  let name := display ((owner? comparison.named pair.1).getD pair.1)
  let some pattern := comparison.patterns[pair.1]? | throw s!"{name} is not in the original"
  let some constant := (comparison.solution.find? pair.2).map Constant.ofInfo | throw s!"{name} is missing"
  unless pattern.safety == constant.safety do throw s!"{name} changed between safe and `unsafe` or `partial`"
  unless pattern.levelParams.size == constant.levelParams.size do throw s!"the universe parameters of {name} changed"
  let translate (level : Level) :=
    level.instantiateParams constant.levelParams.toList (pattern.levelParams.toList.map .param)
  let matchAll (part : String) (terms : Array (Expr × Expr)) :=
    match (terms.forM fun (a, b) => comparison.matchTerm translate a b).run {} with
    | .ok (_, matched) => Except.ok matched.pairs
    | .error reason => throw s!"the {part} of {name} changed: {reason}"
  -- Whatever has the statement of a theorem proves it. If that is an axiom, the walk finds it.
  if pattern.kind == .theorem then return ← matchAll "statement" #[(pattern.type, constant.type)]
  let inType ← matchAll "type" #[(pattern.type, constant.type)]
  unless pattern.kind == constant.kind && pattern.body.size == constant.body.size do
    throw s!"the definition of {name} changed: it is another kind of declaration, or has other constructors"
  let beside := (companions pattern).zip (companions constant) |>.filter (comparison.patterns.contains ·.1)
  return inType ++ (← matchAll "definition" (pattern.body.zip constant.body)) ++ beside

/-- For each pair that differs, in itself or in something beneath it, the difference. -/
def Comparison.differences (comparison : Comparison) (pairs : Array Pair) : Std.HashMap Pair String :=
  let users := explore pairs fun pair => (comparison.matchPair pair).toOption.getD #[]
  let reasons := users.filterMap fun pair _ => match comparison.matchPair pair with
    | .error reason => some reason
    | .ok _ => none
  (users.affected reasons.keysArray).map fun _ fault => reasons[fault]!

/--
The solution's counterpart of each declaration. One without a name of its own, such as an example, gets the first like
it that is not yet taken.
-/
def Comparison.counterparts (comparison : Comparison) (original solution : Array (Root Name)) : Array (Option Name) := Id.run do
  let mut unnamed : Std.HashMap String (List Name) := solution.foldr (init := {}) fun root unnamed =>
    if root.named then unnamed else unnamed.alter root.label (root.name :: ·.getD [])
  let mut found := #[]
  for root in original do
    if root.named then
      found := found.push (if comparison.solution.constants.map₂.contains root.name then some root.name else none)
    else
      let candidates := unnamed.getD root.label []
      let name? := candidates.find? fun name => (comparison.matchPair (root.name, name)).isOk
      if let some name := name? then unnamed := unnamed.insert root.label (candidates.erase name)
      found := found.push name?
  return found

end Swarm.Judge
