import Swarm.Export.Code

/-!
A goal as first-order terms over *symbols*, and conjectures over those symbols back as Lean statements.

A symbol is a closed function: a constant with its types and instances filled in, or a term with binders lifted over
its variables. Python can run a symbol and recombine symbols without understanding them.
-/

namespace Swarm.Export
open Lean Meta

def isStatic (decl : LocalDecl) : MetaM Bool := do
  if decl.isLet then return false
  return (decl.type.isSort && !decl.type.isProp) || ((← isClass? decl.type).isSome && !decl.type.isAppOf ``Decidable)

def staticsOfGoal : MetaM (Array Expr) := do
  (← getLCtx).foldlM (init := #[]) fun statics decl =>
    return if !decl.isImplementationDetail && (← isStatic decl) then statics.push decl.toExpr else statics

/-- Tests take every type variable to be `Nat`. An instance that `Nat` lacks stays, and cannot be evaluated. -/
def grounding (statics : Array Expr) : MetaM (Expr → Expr) := do
  let types ← statics.mapM inferType
  let names := (types.foldl collectLevelParams {}).params.toList
  let levels := names.map fun name => if types.contains (.sort (.param name)) then Level.one else .zero
  let mut values := #[]
  for static in statics, type in types do
    let type := (type.replaceFVars (statics.extract 0 values.size) values).instantiateLevelParams names levels
    let value ← if type.isSort then pure (some Nat.mkType) else synthInstance? type
    values := values.push (value.getD static)
  return fun e => (e.replaceFVars statics values).instantiateLevelParams names levels

partial def withoutNames (e : Expr) : Expr := e.replace fun
  | .lam _ type body info => some (.lam `x (withoutNames type) (withoutNames body) info)
  | .forallE _ type body info => some (.forallE `x (withoutNames type) (withoutNames body) info)
  | _ => none

def someProof (proposition : Expr) : Expr := .app (.const ``lcProof []) proposition

def implication : Expr :=
  .lam `p (.sort .zero) (.lam `q (.sort .zero) (.forallE `h (.bvar 1) (.bvar 1) .default) .default) .default

/-- Splits `e` into a function and the subterms that it is applied to; the function may still mention variables. -/
def splitApplication (e : Expr) : MetaM (Expr × Array Expr) := do
  if let .forallE _ premise conclusion _ := e then
    if e.isArrow && (← isProp premise) then return (implication, #[premise, conclusion])
  if !e.isApp || (← isLitValue e) then return (e, #[])
  let head := e.getAppFn
  let arguments := e.getAppArgs
  let decides := head.isConstOf ``ite || head.isConstOf ``Decidable.decide
  let isLogic := [``And, ``Or, ``Not, ``Iff, ``Eq].any head.isConstOf
  let rec go (fuel : Nat) (applied : Expr) (xs parts : Array Expr) : MetaM (Expr × Array Expr) := do
    let fuel + 1 := fuel | return (← mkLambdaFVars xs applied, parts)
    let argument := arguments[arguments.size - fuel - 1]!
    let .forallE _ domain _ info ← whnfD (← inferType applied) | return (e, #[])
    if ← isProp domain then return ← go fuel (.app applied (someProof domain)) xs parts
    if let some p := domain.app1? ``Decidable then
      if decides then return ← go fuel (.app applied (.app (.const ``Classical.propDecidable []) p)) xs parts
    let isValue ← if domain.isProp then pure (decides || isLogic) else
      pure (info.isExplicit && !argument.isLambda) <&&> notM (isTypeFormer argument)
    unless isValue do return ← go fuel (.app applied argument) xs parts
    withLocalDeclD `x domain fun x => go fuel (.app applied x) (xs.push x) (parts.push argument)
  go arguments.size head #[] #[]

def roleOf (body : Expr) : MetaM String := do
  if body.isArrow then return "implies"
  if ← isLitValue body then return "literal"
  let .const name _ := body.getAppFn | return "other"
  let logic := [(``Eq, "eq"), (``Iff, "iff"), (``Not, "not"), (``And, "and"), (``Or, "or"), (``ite, "if"),
    (``True, "true"), (``False, "false"), (``Bool.true, "true"), (``Bool.false, "false")]
  if let some role := logic.lookup name then return role
  let env ← getEnv
  if env.isConstructor name then return "constructor"
  if isMatcherCore env name || name == ``dite || name == ``Exists then return "other"
  return if isUsers env name then "defined" else "library"

mutual

/-- `variables` are the free variables that terms may mention; a term names one by its position. -/
partial def exportTerm (variables : Array Expr) (e : Expr) : ExportM Json := withIncRecDepth do
  let e := e.consumeMData.headBeta
  if let some index := variables.idxOf? e then return toJson index
  if let .letE _ _ value body _ := e then return ← exportTerm variables (body.instantiate1 value)
  if let some (_, a, b) := e.ne? then return ← exportTerm variables (mkNot (← mkEq a b))
  let (function, parts) ← splitApplication e
  let used ← (collectFVars {} function).addDependencies
  let lifted := variables.filter (used.fvarSet.contains ·.fvarId!)
  let symbol ← exportSymbol (← mkLambdaFVars lifted function) (lifted.size + parts.size)
  return .arr #[toJson symbol, .arr (← (lifted ++ parts).mapM (exportTerm variables))]

partial def exportSymbol (function : Expr) (arity : Nat) : ExportM String := do
  let wire ← wireOf function
  let id := digest s!"symbol{arity}{← wireOf (withoutNames function)}"
  unless ← isNew id do return id
  lambdaBoundedTelescope ((← read).ground function) arity fun xs body => emit id xs false (compile · body)
  lambdaBoundedTelescope function arity fun xs body => do
    let role ← roleOf body
    let name := body.getAppFn.constName?.getD .anonymous
    let equations ← if role == "defined" then definingEquations name body xs else pure #[]
    let symbol := json% {
      id: $id, wire: $wire, role: $role, name: $(shortName name),
      constant: $(← if role == "defined" then toString <$> unresolveNameGlobal name else pure ""),
      parameters: $(← xs.mapM fun x => do exportSort (← inferType x)),
      result: $(← exportSort (← inferType body)), equations: $equations }
    modify fun s => { s with symbols := s.symbols.push symbol }
  return id

/-- The equations of a user's definition, at the types and instances of `application`. -/
partial def definingEquations (name : Name) (application : Expr) (xs : Array Expr) : ExportM (Array Json) := do
  ((← getEqnsFor? name).getD #[]).filterMapM fun equation => do
    let (holes, _, type) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels equation))
    let some (_, left, _) := type.eq? | return none
    unless ← isDefEq left.getAppFn application.getAppFn do return none
    for pattern in left.getAppArgs, argument in application.getAppArgs do
      unless argument.hasAnyFVar (xs.contains <| .fvar ·) do
        unless ← withReducible (isDefEq pattern argument) do return none
    let closed ← instantiateMVars (← mkForallFVars (← holes.filterM (notM ·.mvarId!.isAssigned)) type)
    if closed.hasMVar then return none
    forallTelescope closed fun xs body => some <$> exportStatement xs body

partial def exportStatement (binders : Array Expr) (target : Expr) : ExportM Json := do
  let (proofs, variables) := (← binders.mapM fun x => return (x, ← isProof x)).partition (·.2)
  let (proofs, variables) := (proofs.map (·.1), variables.map (·.1))
  let forget (e : Expr) : MetaM Expr := proofs.foldrM (init := e) fun proof e =>
    return e.replaceFVar proof (someProof (← inferType proof))
  let term (e : Expr) : ExportM Json := do exportTerm variables (← forget (← zetaReduce (← instantiateMVars e)))
  let mut described := #[]
  let mut invariants := #[]
  for x in variables do
    let type ← whnfD (← instantiateMVars (← inferType x))
    let name := (← x.fvarId!.getUserName).eraseMacroScopes.toString
    described := described.push (Json.arr #[toJson name, toJson (← exportSort type)])
    if let some structureInfo := getStructureInfo? (← getEnv) (type.getAppFn.constName?.getD .anonymous) then
      if (← rangeOf type).isNone && !type.isConstOf ``String && !type.isConstOf ``Char then
        for field in structureInfo.fieldNames do
          let part ← mkProjection x field
          if ← isProof part then invariants := invariants.push (← term (← inferType part))
  return json% {
    variables: $described, invariants: $invariants, target: $(← term target),
    hypotheses: $(← proofs.mapM fun proof => do term (← inferType proof)) }

end

/-- Symbols that a lemma may need though the goal lacks them: equality, constructors and the usual operations. -/
def backgroundOf (type : Expr) : ExportM (Array Json) := withLocalDeclD `x type fun x => do
  let mut samples := #[← mkEq x x]
  if type.isProp then
    samples := #[mkNot x, mkAnd x x, mkOr x x, mkIff x x, .const ``True [], .const ``False []]
  else if type.isConstOf ``Bool then
    samples := samples ++ #[toExpr true, toExpr false, ← mkAppM ``and #[x, x], ← mkAppM ``or #[x, x], ← mkAppM ``not #[x]]
  else if type.isConstOf ``Nat || type.isConstOf ``Int then
    samples := samples ++ #[← mkNumeral type 0, ← mkNumeral type 1, ← mkAdd x x, ← mkMul x x, ← mkLE x x]
  else if type.isAppOf ``List then
    samples := samples ++ #[← mkAppM ``HAppend.hAppend #[x, x], ← mkAppM ``List.reverse #[x]]
  else if type.isAppOf ``Array then
    samples := samples ++ #[← mkAppM ``HAppend.hAppend #[x, x], ← mkAppM ``Array.toList #[x]]
  let mut terms ← samples.mapM (exportTerm #[x])
  if let .const name levels := type.getAppFn then
    if isUsers (← getEnv) name || [``List, ``Option, ``Prod].contains name then
      let .inductInfo info ← getConstInfo name | return terms
      if info.numIndices > 0 then return terms
      for ctor in info.ctors do
        let ctor := mkAppN (.const ctor levels) type.getAppArgs
        terms := terms.push (← forallTelescopeReducing (← inferType ctor) fun xs _ => exportTerm xs (mkAppN ctor xs))
  return terms

/-- The calls around users' functions that binders hide in these propositions, each over the variables that it mentions. -/
def exportHidden (propositions : Array Expr) : ExportM (Array Json) := do
  let (env, statics) := (← getEnv, (← read).statics)
  let isUsersCall (e : Expr) := e.isApp && e.getAppFn.constName?.any fun name =>
    isUsers env name && !env.isConstructor name && !isMatcherCore env name && !name.isInternalDetail
  let found ← IO.mkRef (#[] : Array Json)
  for proposition in propositions do
    if (proposition.find? fun e => e.isLambda || (e.isForall && !e.isArrow)).isNone then continue
    forEachExpr' proposition fun e => do
      if (← found.get).size ≥ 24 || (← isProof e) then return false
      unless isUsersCall e || e.getAppArgs.any isUsersCall do return true
      if (← inferType e).isForall || isMatcherAppCore env e then return true
      let mentioned := (← (collectFVars {} e).addDependencies).fvarSet
      let binders := (← getLCtx).getFVars.filter fun x => mentioned.contains x.fvarId! && !statics.contains x
      let statement ← exportStatement binders e
      found.modify (·.push statement)
      return (e.find? Expr.isLambda).isSome
  found.get

def readWire (statics : Array Expr) (wire : String) : MetaM Expr :=
  return (← ofExcept (Json.parse wire >>= ofWire)).instantiate statics

/-- Works on a copy of the goal with its leading binders introduced. -/
def withIntroduced (goal : MVarId) (action : MVarId → MetaM α) : MetaM α := goal.withContext do
  let type ← instantiateMVars (← goal.getType)
  let (_, copy) ← (← mkFreshExprMVar type).mvarId!.introNP (getIntrosSize type)
  copy.withContext (action copy)

/-- The name of a function of the variables that computes the term. -/
def exportProgram (variables : Array Expr) (term : Expr) : ExportM String := do
  let function := (← read).ground (← mkLambdaFVars variables (← zetaReduce term))
  let id := digest s!"program{hash function} {← IO.getNumHeartbeats}"
  lambdaBoundedTelescope function variables.size fun xs body => emit id xs false (compile · body)
  return id

/--
The goal's variables, hypotheses and target, with the sorts, symbols and code that Python does not have yet, and
any `programs` and `claims` over its variables.
-/
def exportGoal (params : Json) (goal : MVarId) (programs claims : Array (Array Expr) := #[]) : MetaM Json := withIntroduced goal fun goal => do
  let statics ← staticsOfGoal
  let locals := (← getLCtx).foldl (init := #[]) fun locals decl =>
    if decl.isImplementationDetail || decl.isLet true then locals else locals.push decl.toExpr
  let binders ← locals.mapM fun x => do
    if statics.contains x then return if ← isType x then "type" else "instance"
    return if ← isProof x then "proof" else "value"
  let action : ExportM (Json × Array Json × Array (Array Json) × Array Json × Array (Array String)) := do
    let statement ← exportStatement (locals.filter (!statics.contains ·)) (← goal.getType)
    let facts ← (← locals.filterM (isProof ·)).mapM (inferType ·)
    let hidden ← exportHidden (← (#[← goal.getType] ++ facts).mapM fun e => do zetaReduce (← instantiateMVars e))
    let claims ← claims.mapM (·.mapM fun claim => forallTelescope claim fun xs body =>
      exportStatement (locals.filter (!statics.contains ·) ++ xs) body)
    let mut background := #[]
    while background.size < (← get).types.size do
      let (id, type) := (← get).types[background.size]!
      background := background.push (toJson (id, ← try backgroundOf type catch _ => pure #[]))
    let variables := (locals.zip binders).filter (·.2 == "value") |>.map (·.1)
    return (statement, hidden, claims, background, ← programs.mapM (·.mapM (exportProgram variables)))
  let known := Std.HashSet.ofArray (← ofExcept (params.getObjValAs? (Array String) "known"))
  let ((statement, hidden, claims, background, programs), state) ← action.run { statics, ground := ← grounding statics } |>.run { known }
  return json% {
    statement: $statement, hidden: $hidden, claims: $claims, binders: $binders, background: $background, programs: $programs,
    sorts: $(state.sorts), symbols: $(state.symbols), functions: $(state.functions) }

end Swarm.Export
