import Swarm.Server.Surroundings

/-! Helper lemmas: from text to a goal, and from a goal to text. -/

namespace Swarm
open Lean Elab Meta

private def slice (text : String) (first last : Syntax) : String :=
  String.Pos.Raw.extract text (first.getPos?.getD 0) (last.getTailPos?.getD 0)

/-- What follows a theorem's name. `text` is that already, or a proposition. -/
private def asSignature (before : Frontend.Point) (text : String) : Except String String := do
  let parse parser := Guard.parse before.state.env before.state.scopes.head!.opts parser text
  let join (binders body : String) :=
    let isBelow := ((text.splitOn body).head!.toList.reverse.dropWhile (· == ' ')).head? == some '\n'
    let body := body.replace "\n" (if isBelow then "\n  " else "\n    ")
    let gap := if binders.length + body.length > 60 then "\n    " else " "
    s!"{binders}{if binders.isEmpty then "" else " "}:{gap}{body}"
  if let .ok stx := parse Parser.Command.declSig.fn then return slice text stx stx
  let term ← parse Parser.termParser.fn
  let binders := term[1].getArgs
  if term.isOfKind ``Parser.Term.forall && term[2].isNone && binders.all fun b => !b.isIdent && b.getNumArgs > 1 then
    return join (slice text term[1] term[1]) (slice text term[4] term[4])
  return join "" (slice text term term)

/-- A name like `wanted` that means nothing yet, here or later in the file. -/
private def unusedName (document : Document) (scope : Scope) (wanted : String) : String := Id.run do
  let isPlain := wanted.all (fun c => isIdRest c) && isIdFirst wanted.front && !wanted.isEmpty
  let wanted := if isPlain then wanted else "helper"
  let isFree (name : String) := ((Parser.getTokenTable document.env).find? name).isNone &&
    (ResolveName.resolveGlobalName document.env scope.options scope.currNamespace scope.openDecls (.mkSimple name)).isEmpty
  let options := wanted :: s!"{wanted}_aux" :: (List.range 1000).map (s!"{wanted}_aux{· + 2}")
  return (options.find? isFree).getD wanted

structure Stated where
  helper : Helper
  name : String
  signature : String
  /-- Lines to put before the theorem. -/
  preamble : String
  goal : NamedGoal

/-- Elaborates the statement as the `private theorem` that it would be in the file. `unique` names it until then. -/
def stateHelper (document : Document) (scope : Scope) (unique wanted statement : String) (cancel? : Option IO.CancelToken) :
    IO Stated := do
  let signature ← IO.ofExcept (asSignature scope.before statement)
  let stateAt (state : Command.State) (preamble : String) : IO (String × Command) := do
    let input := Parser.mkInputContext s!"{preamble}private theorem {unique} {signature} := by sorry" "statement"
    let (step, command) ← elaborateCommand input { state, parser := {} } 0 cancel?
    if let some error := step.messages.toList.find? (·.severity == .error) then throw (IO.userError (← error.data.toString))
    return (preamble, command)
  let (state, opens) := (scope.before.state, document.opensAt scope)
  let section_ := state.scopes.head!
  -- A statement that needs no section variable must not be given the included ones.
  let omitting : IO String := do
    if section_.includedVars.isEmpty then return ""
    let bare := { section_ with varDecls := #[], varUIds := #[], includedVars := [], opts := section_.opts.setBool `autoImplicit false }
    discard <| stateAt { state with scopes := bare :: state.scopes.tail } opens
    return s!"omit {" ".intercalate (section_.includedVars.map (toString ·.eraseMacroScopes)).eraseDups} in\n"
  let omits ← omitting <|> pure ""
  let (preamble, command) ← try stateAt state (opens ++ omits) catch error =>
    if opens.isEmpty then throw error else stateAt state omits <|> throw error
  let #[{ goals := #[goal], owner := some name, .. }] := command.gaps
    | throw (IO.userError "a statement must be a proposition with no `sorry` in it")
  let some info := command.env.findConstVal? name | throw (IO.userError "the statement declares nothing")
  return { helper := { info, env := command.env }, name := unusedName document scope wanted, signature, preamble, goal }

def statementOptions (options : Options) : Options :=
  options.setBool `pp.funBinderTypes true |>.setBool `pp.proofs true |>.setBool `pp.coercions.types true
    |>.setBool `pp.deepTerms true |>.set `pp.maxSteps 50000

/-- The term as text that elaborates before the enclosing command, where `open … in` does not reach. -/
def printIn (scope : Scope) (term : Expr) : MetaM String := do
  let { currNamespace, openDecls, .. } := scope.before.state.scopes.head!
  withTheReader Core.Context ({ · with currNamespace, openDecls }) <| withOptions statementOptions do
    return (← ppExpr term).pretty (width := 96)

def printStatement (scope : Scope) (statement : Expr) : MetaM String :=
  withLCtx {} {} (printIn scope statement)

/-- The goal that the goal's closed statement is false, in the lowest universes that have data. -/
def negate (goal : Goal) : MetaM Goal := do
  let closed ← closedType goal.id
  let parameters := (collectLevelParams {} closed).params.toList
  let levels := parameters.map fun name => if (closed.find? (· == .sort (.param name))).isSome then .one else .zero
  let negation ← mkFreshExprMVarAt {} {} (mkNot (closed.instantiateLevelParams parameters levels)) .syntheticOpaque
  Goal.save goal.scope negation.mvarId!

end Swarm
