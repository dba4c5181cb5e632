import Swarm.Server.Gaps
import Swarm.Server.Guard
import Swarm.Server.Audit
import Swarm.Server.Idle

/-! Runs a candidate script on a saved goal. -/

namespace Swarm
open Lean Elab Meta

/-- A helper lemma that proofs may cite before it is proved. -/
structure Helper where
  info : ConstantVal
  /-- Has the matchers and proofs that the statement was elaborated with. -/
  env : Environment

private partial def copyConstants (source : Environment) (term : Expr) : MetaM Unit := do
  for name in term.getUsedConstants do
    if (← getEnv).contains name then continue
    let some info := source.find? name | continue
    let some value := info.value? (allowOpaque := true) | continue
    copyConstants source info.type
    copyConstants source value
    match info with
    | .thmInfo theorem_ => addDecl (.thmDecl theorem_)
    | .defnInfo definition => addDecl (.defnDecl definition)
    | _ => continue
    if let some matcher := getMatcherInfoCore? source name then
      Match.addMatcherInfo name matcher
      setInlineAttribute name
      enableRealizationsForConst name

/-- Puts the helper in the environment under the name that it will have in the file. -/
private def assume (helper : Helper) (name : Name) : MetaM Unit := do
  if (← getEnv).containsOnBranch name then return
  copyConstants helper.env helper.info.type
  addDecl (.axiomDecl { helper.info with name, isUnsafe := false })

private partial def mentionedNames (stx : Syntax) : NameSet :=
  if stx.isIdent then .ofList stx.getId.components else stx.getArgs.foldl (· ++ mentionedNames ·) {}

structure Progress where
  goals : Array NamedGoal
  gaps : Array Gap
  /-- The helpers that the text names, and those that the proof term needs. -/
  cited : Array String
  used : Array String
  constants : Array Name
  idle : Array String

inductive Outcome
  | progress (progress : Progress)
  | failure (error : MessageData)
  | timeout

private def failIfLogged : MetaM Unit := do
  let errors := (← Core.getMessageLog).toList.filter (·.severity == .error)
  if errors.isEmpty then return
  let located := errors.map fun error => m!"{error.pos.line}:{error.pos.column}: {error.data}"
  throwError (MessageData.joinSep located "\n\n")

/-- `recover` goes on after an error, to report all of them. -/
private def elaborate (goal : MVarId) (script : Syntax) (recover : Bool) : MetaM (List MVarId) := do
  let levelNames := (collectLevelParams {} (← closedType goal)).params.toList
  let run := Term.withDeclName (mkPrivateName (← getEnv) `swarm_attempt) <| withSaveInfoContext <| Tactic.run goal do
    withReader ({ · with recover }) (Tactic.evalTactic script)
    Term.synthesizeSyntheticMVarsNoPostponing
  try run.run' { errToSorry := recover } { levelNames } catch error =>
    if recover then logException error
    failIfLogged
    throw error

private def progress (scope : Scope) (goal : MVarId) (text : String) (helpers : Array (String × Helper))
    (recover mustClose : Bool) : MetaM Progress := do
  let script ← ofExcept (Guard.parse (← getEnv) (← getOptions) Parser.Tactic.tacticSeq.fn text)
  let mentioned := mentionedNames script
  let fullName (name : String) (helper : Helper) := helper.info.name.getPrefix.str name
  let cited := helpers.filter fun (name, _) => mentioned.contains (.mkSimple name)
  for (name, helper) in cited do assume helper (fullName name helper)
  let hasGaps := (script.find? isSorry).isSome
  enableInfoTree (hasGaps || text.contains '[' || text.contains "<;>")
  let remaining ← withOptions (Tactic.linter.unusedSimpArgs.set · true) (elaborate goal script recover)
  failIfLogged
  if mustClose && !remaining.isEmpty then throwError "unsolved goals\n{goalsToMessageData remaining}"
  let gaps ← if hasGaps then findGaps scope.before text.toFileMap script (← getInfoTrees) scope.base else pure #[]
  if let some obstacle := gaps.findSome? (·.obstacle) then throwError "a `sorry` cannot be filled: {obstacle}"
  let goals ← remaining.toArray.mapM fun child => do
    match ← isolate scope child with
    | .ok named => return named
    | .error obstacle => throwError "a remaining goal cannot be worked on: {obstacle}"
  let support ← Audit.check scope goal remaining
  if support.hasSorry && gaps.all (·.goals.isEmpty) && !(← closedType goal).hasSorry then throwError "the proof uses `sorry`"
  let used ← support.helpers.mapM fun axiom_ => do
    let some (name, _) := helpers.find? fun (name, helper) => fullName name helper == axiom_
      | throwError "the proof rests on the new axiom {privateToUserName axiom_}"
    return name
  return { goals, gaps, cited := cited.map (·.1), used, constants := support.constants, idle := ← Idle.premises text script support.mentioned }

def attempt (scope : Scope) (goal : MVarId) (text : String) (helpers : Array (String × Helper))
    (recover mustClose : Bool) : MetaM Outcome :=
  tryCatchRuntimeEx (.progress <$> progress scope goal text helpers recover mustClose) fun error =>
    return if error.isMaxHeartbeat then .timeout else .failure error.toMessageData

end Swarm
