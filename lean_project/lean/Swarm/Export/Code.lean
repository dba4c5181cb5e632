import Swarm.Export.Sorts

/-!
Compiles terms to a small untyped language that Python runs (see `swarm/lab/compiler.py`).

Definitions are specialised to their types and instances. Propositions become Booleans. What cannot be compiled
becomes `unknown`, which spoils only the tests that reach it. Nothing here is trusted: a test only guides the search.
-/

namespace Swarm.Export
open Lean Meta

abbrev Code := Json
abbrev Locals := FVarIdMap Code

namespace Code
def prim (operation : String) (arguments : Array Code := #[]) : Code := node "prim" #[toJson operation, .arr arguments]
def number (n : Nat) : Code := node "number" #[toJson (toString n)]
def branch (condition yes no : Code) : Code := node "if" #[condition, yes, no]
def erased := prim "erased"
def unknown := prim "unknown"
def bool (value : Bool) := prim (toString value)
def var (index : Nat) : Code := node "local" #[toJson index]
def apply (function : Code) (arguments : Array Code) := arguments.foldl (fun f a => prim "apply" #[f, a]) function
end Code

/-- Constants that Python implements, with how many of their last arguments it wants. -/
def primitives : Std.HashMap Name (String × Nat) := .ofList <|
  [("add", 2, [``Nat.add, ``Int.add]), ("mul", 2, [``Nat.mul, ``Int.mul]), ("monus", 2, [``Nat.sub]),
   ("sub", 2, [``Int.sub]), ("neg", 1, [``Int.neg]), ("div", 2, [``Nat.div, ``Int.ediv]),
   ("mod", 2, [``Nat.mod, ``Int.emod]), ("pow", 2, [``Nat.pow, ``Int.pow]), ("gcd", 2, [``Nat.gcd]),
   ("abs", 1, [``Int.natAbs]), ("land", 2, [``Nat.land]), ("lor", 2, [``Nat.lor]), ("xor", 2, [``Nat.xor]),
   ("le", 2, [``Nat.le, ``Nat.ble, ``Nat.decLe, ``Int.le, ``Int.decLe]),
   ("lt", 2, [``Nat.lt, ``Nat.decLt, ``Int.lt, ``Int.decLt]), ("eq", 2, [``Eq, ``Iff, ``Nat.beq]),
   ("and", 2, [``And]), ("or", 2, [``Or]), ("not", 1, [``Not]), ("true", 0, [``True]), ("false", 0, [``False]),
   ("same", 1, [``String.toList, ``String.ofList, ``Classical.propDecidable, ``Decidable.decide]),
   ("char", 1, [``Char.ofNat]), ("length", 1, [``List.length, ``String.length]),
   ("append", 2, [``List.append, ``String.append, ``Array.append]), ("push", 2, [``List.concat, ``String.push]),
   ("member", 2, [``List.Mem]), ("permutation", 2, [``List.Perm]),
   -- A hash table is a list of pairs, so what depends on its order is unknown.
   ("no_entries", 0, [`Std.DHashMap.emptyWithCapacity]), ("with_entry", 3, [`Std.DHashMap.insert]),
   ("with_new_entry", 3, [`Std.DHashMap.insertIfNew]), ("without_entry", 2, [`Std.DHashMap.erase]),
   ("has_entry", 2, [`Std.DHashMap.contains]), ("entries", 1, [`Std.DHashMap.size]), ("entry?", 2, [`Std.DHashMap.Const.get?]),
   ("entry_or", 3, [`Std.DHashMap.Const.getD, `Std.DHashMap.Const.get]), ("default_or_entry", 3, [`Std.DHashMap.Const.get!])
  ].flatMap fun (operation, arity, names) => names.map (·, operation, arity)

/-- A definition as it was written, before its recursion was compiled away, and whether it recurses. -/
def sourceOf (name : Name) (levels : List Level) : MetaM (Option (Expr × Bool)) := do
  let env ← getEnv
  if let some info := Elab.Structural.eqnInfoExt.find? env name then
    return some (info.value.instantiateLevelParams info.levelParams levels, true)
  if let some info := Elab.WF.eqnInfoExt.find? env name then
    return some (info.value.instantiateLevelParams info.levelParams levels, true)
  let .defnInfo info ← getConstInfo name | return none
  return some (info.value.instantiateLevelParams info.levelParams levels, false)

def freshLocal : ExportM Nat := modifyGet fun s => (s.nextLocal, { s with nextLocal := s.nextLocal + 1 })

/-- Evaluates `value` once, however often the body uses it. -/
def share (value : Code) (body : Code → ExportM Code) : ExportM Code := do
  if let .arr #[.str "local", _] := value then return ← body value
  let index ← freshLocal
  return node "let" #[toJson index, value, ← body (.var index)]

def construct (ctor : ConstructorVal) (fields : Array Code) : MetaM Code := do
  match ← layoutOf ctor.induct with
  | .bool => return .bool (ctor.cidx == 1)
  | .int => return if ctor.cidx == 0 then fields[0]! else .prim "invert" fields
  | .peano zero => return if ctor.name == zero then .number 0 else .prim "add" (fields.push (.number 1))
  | .wrapper => return fields[0]!
  | .tuple => return .prim "tuple" (#[.number ctor.cidx] ++ fields)
  | .hidden => return .unknown

/-- The test that `value` was built by this constructor, and all of its fields if so. -/
def destruct (ctor : ConstructorVal) (value : Code) : MetaM (Code × Array Code) := do
  let layout ← layoutOf ctor.induct
  let mut fields := #[]
  let mut position := 0
  for relevant in ← relevantFields ctor do
    if relevant then position := position + 1
    fields := fields.push <| if !relevant then Code.erased else match layout with
      | .int => if ctor.cidx == 0 then value else .prim "invert" #[value]
      | .peano _ => .prim "sub" #[value, .number 1]
      | .wrapper => value
      | .tuple => .prim "field" #[value, .number position]
      | _ => .unknown
  let test := match layout with
    | .bool => if ctor.cidx == 1 then value else .prim "not" #[value]
    | .int => if ctor.cidx == 0 then .prim "le" #[.number 0, value] else .prim "lt" #[value, .number 0]
    | .peano zero => if ctor.name == zero then .prim "not" #[value] else value
    | .tuple => .prim "eq" #[.prim "field" #[value, .number 0], .number ctor.cidx]
    | _ => .bool true
  return (test, fields)

def bindAll (locals : Locals) (xs : Array Expr) (codes : Array Code) : Locals :=
  (xs.zip codes).foldl (fun locals (x, code) => locals.insert x.fvarId! code) locals

/-- How a specialised function gets each argument. -/
inductive Passing | fixed (value : Expr) | dropped | passed
  deriving BEq

mutual

partial def compile (locals : Locals) (e : Expr) : ExportM Code := withIncRecDepth do
  let e := e.consumeMData.headBeta
  if let .fvar id := e then return (locals.get? id).getD .unknown
  let type ← inferType e
  if ← isErasedType type then return .erased
  if let some (_, a, b) := (type.app1? ``Decidable).bind (·.eq?) then
    return .prim "eq" #[← compile locals a, ← compile locals b]
  match e with
  | .lit (.natVal n) => return .number n
  | .lit (.strVal s) => return .prim "list" (s.toList.toArray.map (.number ·.toNat))
  | .lam .. => lambdaBoundedTelescope e 1 fun xs body => do
    let index ← freshLocal
    return node "fun" #[toJson index, ← compile (bindAll locals xs #[.var index]) body]
  | .letE _ _ value body _ =>
    if ← isTypeFormer value <||> isProof value <||> (Option.isSome <$> isClass? e.letType!) then
      return ← compile locals (body.instantiate1 value)
    share (← compile locals value) fun code => withLetDecl e.letName! e.letType! value fun x =>
      compile (locals.insert x.fvarId! code) (body.instantiate1 x)
  | .forallE .. => quantifier locals "all" (.lam e.bindingName! e.bindingDomain! e.bindingBody! .default)
  | _ => e.withApp fun head arguments => do
    match head with
    | .const name levels => constant locals e name levels arguments
    | .proj name index whole =>
      if isClass (← getEnv) name then
        if let some field ← withTransparency .all (project? whole index) then
          return ← compile locals (field.beta arguments)
      let ctor ← getConstInfoCtor (← getConstInfoInduct name).ctors.head!
      applyTo locals (← destruct ctor (← compile locals whole)).2[index]! arguments
    | _ => if arguments.isEmpty then return .unknown else applyTo locals (← compile locals head) arguments

partial def applyTo (locals : Locals) (function : Code) (arguments : Array Expr) : ExportM Code :=
  return function.apply (← arguments.mapM (compile locals))

partial def quantifier (locals : Locals) (kind : String) (predicate : Expr) : ExportM Code := do
  lambdaBoundedTelescope (← etaExpand predicate) 1 fun xs body => do
    let domain ← inferType xs[0]!
    if ← isProp domain then
      let parts := #[← compile locals domain, ← compile locals body]
      return .prim (if kind == "all" then "implies" else "and") parts
    let index ← freshLocal
    let mut body ← compile (bindAll locals xs #[.var index]) body
    if let some bound := (← whnfR domain).app1? ``Fin then
      body := .prim (if kind == "all" then "implies" else "and") #[.prim "lt" #[.var index, ← compile locals bound], body]
    return node "quantifier" #[toJson kind, toJson index, toJson (← exportSort domain), body]

partial def constant (locals : Locals) (e : Expr) (name : Name) (levels : List Level) (arguments : Array Expr) :
    ExportM Code := do
  let env ← getEnv
  let info ← getConstInfo name
  let withArity (arity : Nat) (saturated : ExportM Code) : ExportM Code := do
    if arguments.size ≥ arity then return ← saturated
    let expanded ← etaExpand e
    if expanded.isLambda then compile locals expanded else return .unknown
  let arity := info.type.getNumHeadForalls
  if let some (operation, wanted) := primitives[name]? then
    return ← withArity arity do
      return .prim operation (← (arguments.extract (arity - wanted) arity).mapM (compile locals))
  if name == ``Exists then return ← withArity 2 (quantifier locals "any" arguments[1]!)
  if name == ``panicWithPosWithDecl then
    return ← withArity arity (compile locals (mkAppN (.const ``Inhabited.default levels) (arguments.extract 0 2)))
  if name == ``Eq.rec || name == ``Eq.ndrec then
    return ← withArity 6 (compile locals (arguments[3]!.beta (arguments.extract 6)))
  if let some cases ← getCasesInfo? name then return ← withArity cases.arity (casesOn locals cases arguments)
  if let .ctorInfo ctor := info then
    return ← withArity arity do
      let fields := ((arguments.extract ctor.numParams).zip (← relevantFields ctor)).filter (·.2)
      construct ctor (← fields.mapM (compile locals ·.1))
  -- These must not evaluate their arguments first, or are too small to be worth a call.
  if isMatcherCore env name || Compiler.hasMacroInlineAttribute env name || env.isProjectionFn name then
    if let some (value, _) ← sourceOf name levels then
      return ← withArity value.getNumHeadLambdas (compile locals (value.beta arguments))
  withArity arity (call locals name levels (arguments.extract 0 arity) >>= (applyTo locals · (arguments.extract arity)))

partial def casesOn (locals : Locals) (cases : CasesInfo) (arguments : Array Expr) : ExportM Code := do
  let extra := arguments.extract cases.arity
  share (← compile locals arguments[cases.discrPos]!) fun value => do
    let mut result := none
    for (shape, position) in (cases.altNumParams.zip cases.altsRange.toArray).reverse do
      let (test, fields) ← match shape with
        | .ctor name _ => destruct (← getConstInfoCtor name) value
        | .default count => pure (Code.bool true, Array.replicate count Code.erased)
      let alternative := arguments[position]!
      let body ← forallBoundedTelescope (← inferType alternative) fields.size fun xs _ =>
        compile (bindAll locals xs fields) (alternative.beta (xs ++ extra))
      result := some (result.elim body (Code.branch test body))
    return result.getD .unknown

partial def call (locals : Locals) (name : Name) (levels : List Level) (arguments : Array Expr) : ExportM Code := do
  let head := Expr.const name levels
  let isPredicate ← isPropFormerType (← inferType head)
  let parameters := (← getFunInfoNArgs head arguments.size).paramInfo
  let passing ← arguments.mapIdxM fun i argument => do
    if ← isProof argument then return Passing.dropped
    let isType ← isTypeFormer argument
    if (isType || parameters[i]?.any (·.isInstImplicit)) && !argument.hasFVar then return .fixed argument
    return if isType && !(isPredicate && (← isPropFormerType (← inferType argument))) then .dropped else .passed
  let key := passing.map fun | .fixed value => (toWire value).compress | .dropped => "-" | .passed => "+"
  let id := digest s!"{name}{key}"
  if ← isNew id then define id head passing
  let passed := (arguments.zip passing).filter (·.2 == .passed)
  return node "call" #[toJson id, .arr (← passed.mapM (compile locals ·.1))]

partial def define (id : String) (head : Expr) (passing : Array Passing) : ExportM Unit := do
  let rec withParameters (type : Expr) (arguments passed : Array Expr) : ExportM Unit := do
    match passing[arguments.size]?, type.consumeMData with
    | some (.fixed value), .forallE _ _ body _ => withParameters (body.instantiate1 value) (arguments.push value) passed
    | some how, .forallE name domain body info =>
      withLocalDecl name info domain fun x =>
        withParameters (body.instantiate1 x) (arguments.push x) (if how == .passed then passed.push x else passed)
    | _, _ =>
      match ← sourceOf head.constName! head.constLevels!, ← getConstInfo head.constName! with
      | some (value, recursive), _ => emit id passed recursive (compile · (value.beta arguments))
      | _, .inductInfo info => emit id passed true (derivable · info head.constLevels! arguments)
      | _, _ => emit id passed false fun _ => pure .unknown
  withParameters (← inferType head) #[] #[]

partial def emit (id : String) (parameters : Array Expr) (recursive : Bool) (body : Locals → ExportM Code) :
    ExportM Unit := do
  let indices ← parameters.mapM fun _ => freshLocal
  let code ← try body (bindAll {} parameters (indices.map .var)) catch _ => pure Code.unknown
  let function := Json.arr #[toJson id, toJson indices, toJson recursive, code]
  modify fun s => { s with functions := s.functions.push function }

/-- An inductive predicate holds when the conclusion of one of its rules matches and the premises hold. -/
partial def derivable (locals : Locals) (info : InductiveVal) (levels : List Level) (arguments : Array Expr) :
    ExportM Code := do
  let indices ← (arguments.extract info.numParams).mapM (compile locals)
  info.ctors.foldrM (init := Code.bool false) fun ctor otherwise => do
    let rule ← inferType (mkAppN (.const ctor levels) (arguments.extract 0 info.numParams))
    forallTelescopeReducing rule fun xs conclusion => do
      let patterns := (conclusion.getAppArgs.extract info.numParams).zip indices
      return .prim "or" #[← matchRule locals xs.toList patterns.toList [], otherwise]

partial def matchRule (locals : Locals) (xs : List Expr) (patterns equal : List (Expr × Code)) : ExportM Code := do
  match patterns, xs with
  | (pattern, value) :: rest, _ =>
    if pattern.isFVar && !locals.contains pattern.fvarId! then
      return ← matchRule (locals.insert pattern.fvarId! value) xs rest equal
    let some (ctor, parts) ← constructorApp'? pattern | matchRule locals xs rest ((pattern, value) :: equal)
    let (test, fields) ← destruct ctor value
    return .prim "and" #[test, ← matchRule locals xs (((parts.extract ctor.numParams).zip fields).toList ++ rest) equal]
  | [], x :: rest =>
    if locals.contains x.fvarId! then return ← matchRule locals rest [] equal
    let type ← inferType x
    if ← isProp type then return .prim "and" #[← compile locals type, ← matchRule locals rest [] equal]
    let index ← freshLocal
    let body ← matchRule (locals.insert x.fvarId! (.var index)) rest [] equal
    return node "quantifier" #["any", toJson index, toJson (← exportSort type), body]
  | [], [] =>
    equal.foldlM (init := Code.bool true) fun rest (pattern, value) =>
      return .prim "and" #[.prim "eq" #[← compile locals pattern, value], rest]

end

end Swarm.Export
