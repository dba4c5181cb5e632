import Lean

/-! How tactics should take a theorem that somebody else stated, and so did not shape for them. -/

namespace Swarm.Usage
open Lean Meta

/-- The variables and the applications in a term, with repeats, less types and instances. -/
private partial def parts (e : Expr) : MetaM (Array Expr) := withIncRecDepth do
  let e := e.consumeMData
  if !e.isApp || e.nat?.isSome then return #[e]
  let info ← getFunInfoNArgs e.getAppFn e.getAppNumArgs
  let written := e.getAppArgs.zipIdx.filter fun (_, index) => info.paramInfo[index]?.all (·.isExplicit)
  return #[e] ++ (← written.flatMapM (parts ·.1))

/-- The sides differ only in the places of their variables, so `simp` orders them. -/
private def isPermutation (left right : Array Expr) : Bool :=
  let pairs := left.zip right
  left.size == right.size && pairs.all fun (a, b) =>
    if a.isFVar then b.isFVar && pairs.all fun (c, d) => (c == a) == (d == b) else !b.isFVar && a.getAppFn == b.getAppFn

/-- No instance of the right side is as large as that of the left. -/
private def shrinks (left right : Array Expr) : Bool :=
  right.size < left.size && right.all fun x => !x.isFVar || right.count x ≤ left.count x

/-- It takes `f (g xs ys)` apart, and does not put it together again. -/
private def distributes (left right : Array Expr) : Bool :=
  let (variables, calls) := left.partition (·.isFVar)
  match calls with
  | #[outer, inner] => inner.isApp && variables.all (variables.count · == 1) && right.all fun e =>
    if e.isFVar then variables.contains e
    else e.getAppFn != outer.getAppFn || e.getAppArgs.all (·.getAppFn != inner.getAppFn)
  | _ => false

private def mostParts := 16

/--
One of `swarm.lab.messages.Use`, or "instance" for what would only slow tactics down and so is kept for its instances.
Only what is unlikely to make `simp` loop counts as a rewrite rule.
-/
def of (statement : Expr) : MetaM String := forallTelescope statement fun binders conclusion => do
  let conclusion := conclusion.cleanupAnnotations
  let sides := conclusion.iff? <|> conclusion.eq?.map (·.2)
  let branches := conclusion.find? fun e => e.isLet || e.isIte || e.isDIte
  if (← parts conclusion).size > mostParts || branches.isSome then return "instance"
  if ← binders.anyM (isProof ·) then
    let isHidden (x : Expr) := pure (!conclusion.containsFVar x.fvarId!) <&&> not <$> (isProof x <||> isType x <||>
      return (← x.fvarId!.getBinderInfo).isInstImplicit)
    return if sides.any (·.1.isFVar) || (← binders.anyM isHidden) then "law" else "fact"
  let some (left, right) := sides | return "fact"
  let (left, right) := (← parts left, ← parts right)
  if left.size > 1 && (shrinks left right || distributes left right) then return "rewrite"
  return if isPermutation left right then "permutation" else "instance"

end Swarm.Usage
