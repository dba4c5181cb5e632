import Swarm.Judge.Axioms
import Swarm.Judge.Compare
import Swarm.Judge.Replay

/-! The verdict: replay, compare, walk. -/

namespace Swarm.Judge
open Lean

inductive Status where
  | clean | unfinished | conditional | forbidden | changed
  deriving BEq, ToJson

structure Judged where
  name : String
  start : Nat
  stop : Nat
  line : Nat
  status : Status
  axioms : Array String := #[]
  reason : String := ""
  deriving ToJson

structure Verdict where
  declarations : Array Judged := #[]
  /-- What the solution broke. -/
  damage : Array String
  /-- The original's errors that still stand in the way. -/
  inherited : Array String := #[]
  /-- Worth knowing, and no reason to reject. -/
  notes : Array String := #[]
  deriving ToJson

private def errorText (error : Frontend.Diagnostic) : String :=
  s!"line {error.line}: {error.text.takeWhile (· != '\n')}"

/-- The solution's errors: those that are new, and those in commands that failed in the original as well. -/
private def errors (original solution : Summary Name Expr) (commandOf : Root Name → Option Nat) : Array String × Array String :=
  let failedTexts := Std.HashSet.ofArray <| original.commands.filter (·.error?.isSome) |>.map (·.fingerprint)
  let failedBefore := Std.HashSet.ofArray <|
    original.roots.filter (original.commands[·.command]!.error?.isSome) |>.filterMap commandOf
  let (old, new) := solution.commands.zipIdx.partition fun (command, index) =>
    failedTexts.contains command.fingerprint || failedBefore.contains index
  let texts (commands : Array (Command × Nat)) :=
    commands.filterMap (·.1.error?) |>.map (s!"the solution has an error at {errorText ·}")
  (texts new, texts old)

/-- A declaration that Lean could not even state leaves nothing to compare. -/
private def unstated (original : Summary Name Expr) : Array String :=
  let stated := Std.HashSet.ofArray (original.roots.map (·.command))
  original.commands.zipIdx.filterMap fun (command, index) => do
    guard (command.declares && !stated.contains index)
    return s!"a declaration of the original cannot be compared, because of its error at {errorText (← command.error?)}"

private def leftovers (solution : Summary Name Expr) (known : Std.HashSet Name) : Array String :=
  let added := Std.HashSet.ofArray (solution.roots.map (·.name) |>.filter (!known.contains ·))
  solution.groups.flatten.filter (added.contains ·.name) |>.filterMap fun constant =>
    if constant.kind == .axiom then s!"the solution adds the axiom {display constant.name}"
    else if constant.uses.contains ``sorryAx then s!"the solution adds {display constant.name}, which has a `sorry`"
    else none

def judge (imported : Environment) (original solution : Summary Name Expr) (allowed : Array String) : IO Verdict := do
  let { env, refused } ← replay imported.toKernelEnv solution.groups
  let comparison : Comparison :=
    { solution := env, patterns := .ofArray (original.groups.flatten.map fun pattern => (pattern.name, pattern))
      named := .ofArray (original.roots.filter (·.named) |>.map (·.name)) }
  let matched := original.roots.zip (comparison.counterparts original.roots solution.roots)
  let pairs := matched.filterMap fun (root, name?) => name?.map (root.name, ·)
  let differences := comparison.differences pairs
  let commands := Std.HashMap.ofArray (solution.roots.map fun root => (root.name, root.command))
  let { axioms, admitted } := foundations env (pairs.map (·.2)) (.ofArray (commands.keysArray ++ pairs.map (·.2)))
  let assumed := Std.HashSet.ofArray <| original.roots.filterMap fun root =>
    if root.assumed && !differences.contains (root.name, root.name) then root.name else none
  let refusals := Std.HashSet.ofArray (refused.map (·.1))
  let label (name : Name) := toString (privateToUserName name)
  let isAllowed (name : Name) :=
    isStandard name || assumed.contains name || allowed.contains (label name) || isFromLibrary imported original.imports name
      -- The kernel keeps these out of all that is safe. They are beneath `unsafe` code such as `unsafeCast`.
      || (imported.toKernelEnv.find? name).any (·.isUnsafe)
  let declarations := matched.map fun (root, name?) => Id.run do
    let { start, stop, line, .. } := original.commands[root.command]!
    let judged : Judged := { name := root.label, start, stop, line, status := .changed }
    let subject := if root.label == "example" then s!"the example at line {line}" else s!"`{root.label}`"
    let some name := name?
      | let fate := if refusals.contains root.name then "fails in the kernel"
          else if root.named then "is missing" else "is missing or changed"
        return { judged with reason := s!"{subject} {fate}" }
    if let some reason := differences[(root.name, name)]? then
      return { judged with reason := if root.named then reason else s!"{subject} changed: {reason}" }
    let beneath := axioms[name]!
    let forbidden := beneath.filter fun name => name != ``sorryAx && !isAllowed name
    let (status, reason) : Status × String :=
      if (commands[name]? >>= (solution.commands[·]?)).any (·.error?.isSome) then (.unfinished, s!"{subject} has an error")
      else if admitted.contains name && beneath.contains ``sorryAx then (.unfinished, s!"{subject} has a `sorry`")
      else if let some used := forbidden[0]? then (.forbidden, s!"{subject} rests on the axiom `{label used}`")
      else if beneath.contains ``sorryAx then (.conditional, s!"{subject} rests on a `sorry` in another declaration")
      else (.clean, "")
    return { judged with status, reason, axioms := beneath.map label }
  let counterpart := Std.HashMap.ofArray pairs
  let (newErrors, oldErrors) := errors original solution fun root => counterpart[root.name]? >>= (commands[·]?)
  return {
    declarations, inherited := oldErrors ++ unstated original
    notes := leftovers solution (.ofArray (pairs.map (·.2)))
    damage := (refused.map fun (name, reason) => s!"the kernel refuses {display name}: {reason}") ++ newErrors ++
      (declarations.filter (·.status == .changed)).map (·.reason) }

end Swarm.Judge
