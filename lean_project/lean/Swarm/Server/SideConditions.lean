import Lean

/-!
The equation of a catch-all pattern has a side condition, such as `∀ y ys, xs = y :: ys → False`. Where that does not
hold, `simp` fails slowly, trying its lemmas about `∀` at each binder: ten times the cost of all else that it does.
In attempts, this gives the same answer sooner.
-/

namespace Swarm
open Lean Meta Simp

/-- Set while a saved goal is worked on. The user's file is elaborated as plain `lean` would. -/
def searchingOption : Name := `swarm.searching

/-- Whether it could rule out a combination of equations, and none of them alone. -/
private def isAboutCombinations (hypothesis : Expr) : Bool :=
  hypothesis.isForall && (hypothesis.getForallBody.isFalse || hypothesis.getForallBody.isAppOf ``Not)

private def giveUpEarly : Simproc := fun condition => do
  let isWanted := (← getContext).dischargeDepth > 0 && (← getOptions).getBool searchingOption
  unless isWanted && isEqnThmHypothesis condition do return .continue
  if (← getLCtx).any fun decl => !decl.isImplementationDetail && isAboutCombinations decl.type then return .continue
  let mayHold ← forallTelescope condition fun binders _ => binders.anyM fun binder => do
    let type ← inferType binder
    return type.isEq && (← withPreservedCache (simp type)).expr.isFalse
  return if mayHold then .continue else .done { expr := condition }

initialize
  registerBuiltinSimproc ``giveUpEarly #[.arrow, .star] giveUpEarly
  addSimprocBuiltinAttr ``giveUpEarly (post := false) (.inl giveUpEarly)

end Swarm
