import Swarm.Smt.Translate

/-! A goal for the solver: its hypotheses, the instances that they and a few laws of products have, and its target. -/

namespace Swarm.Smt
open Lean Meta

/-- A term, in Lean as an argument and in SMT-LIB. -/
abbrev Value := String × String

/-- A proof with places for values, such as `h _ · _`, and a function that says what it proves of them. -/
structure Schema where
  pieces : Array String
  function : String
  values : Array (Array Value)
  deriving ToJson

private def maxValues := 10

private def operands? (operation : Name) (e : Expr) : Option (Expr × Expr) :=
  if e.isAppOfArity operation 6 && (e.getArg! 0).isConstOf ``Nat then (e.appFn!.appArg!, e.appArg!) else none

private def hasQuantifier (e : Expr) : Bool := (e.find? fun e => (e.isForall && !e.isArrow) || e.isAppOf ``Exists).isSome

/-- The values of `k` at which an index of the body is one of the positions. -/
private def aligned (k body : Expr) (positions : Array Expr) : Array Expr :=
  ((applications body).filterMap read?).flatMap fun (_, index) =>
    let solve (offset : Expr) := if offset.hasLooseBVars || k.occurs offset then #[] else positions.map fun position =>
      match operands? ``HAdd.hAdd position with
      | some (a, b) => if a == offset then b else mkNatSub position offset
      | none => mkNatSub position offset
    match operands? ``HAdd.hAdd index, operands? ``HSub.hSub index with
    | some (a, b), _ => if b == k then solve a else if a == k then solve b else #[]
    | _, some (a, b) => if b == k && !a.hasLooseBVars then positions.map (mkNatSub a) else #[]
    | _, _ => #[]

private structure Terms where
  positions : Array Expr
  all : Array Expr

private def Terms.for (terms : Terms) (x body : Expr) : SmtM (Array Value) := do
  let type ← inferType x
  let context ← read
  let fitting ← (aligned x body terms.positions ++ terms.all).filterM fun e =>
    pure (context.all (!·.occurs e)) <&&> do withReducible (isDefEq (← inferType e) type)
  ((distinct fitting).take maxValues).filterMapM fun e => do (← spellArgument e).mapM fun text => return (text, ← term e)

private def bindsMore : Expr → Bool
  | .forallE _ _ body _ => body.hasLooseBVar 0 || bindsMore body
  | _ => false

/-- The schemas of the quantifiers that lead a proposition, or each part of a conjunction. -/
private partial def schemas (terms : Terms) (proof : String) (proposition : Expr) : SmtM (Array Schema) := do
  let proposition := proposition.cleanupAnnotations
  if let some (a, b) := proposition.and? then return (← schemas terms s!"{proof}.1" a) ++ (← schemas terms s!"{proof}.2" b)
  let rec go (rest : Expr) (pieces : Array String) (values : Array (Array Value)) (premises : Array String) : SmtM (Array Schema) := do
    if let .forallE _ type body _ := rest then
      if ← isProp type then
        if bindsMore body then
          return ← go (body.instantiate1 (Export.someProof type)) (pieces.modify (pieces.size - 1) (· ++ " ·")) values (premises.push (← term type))
      else
        return ← withLocalDeclD (← mkFreshUserName `x) type fun x => do
          let choices ← terms.for x (body.instantiate1 x)
          withReader (·.push x) (go (body.instantiate1 x) (pieces.push "") (values.push choices) premises)
    if values.isEmpty then return #[]
    let parameters ← (← read).mapM fun x => do return s!"({← term x} {← sortOf (← inferType x)})"
    let meaning := call "=>" (#["true"] ++ premises |>.push (← term rest))
    let function := s!"s{(← get).declarations.size}"
    modify fun state => { state with
      declarations := state.declarations.push s!"(define-fun {function} ({" ".intercalate parameters.toList}) Bool {meaning})" }
    return #[{ pieces, function, values }]
  go proposition #[proof] #[] #[]

/-- What the solver would not know of products, which it takes for unknown functions. -/
private def laws (ground : Array Expr) : SmtM (Array Value) := do
  let products := ((ground.filterMap (operands? ``HMul.hMul)).filter fun (a, b) => a.nat?.isNone && b.nat?.isNone).take 5
  let one := mkNatLit 1
  let uses := products.flatMap fun (a, b) => #[(``Nat.mul_eq_zero, #[a, b])]
    ++ (if a == b then #[(``Nat.le_mul_self, #[a]), (``Nat.mul_le_mul_right, #[mkNatLit 2, a, a])] else
      #[(``Nat.mul_mod_left, #[a, b]), (``Nat.mul_le_mul_left, #[b, one, a]), (``Nat.mul_le_mul_right, #[a, one, b]),
        (``Nat.mul_one, #[a]), (``Nat.one_mul, #[b])])
    ++ (products.erase (a, b)).map fun (c, d) => (``Nat.mul_le_mul, #[a, b, c, d])
  uses.filterMapM fun (law, arguments) => do
    ((← arguments.mapM (spellArgument ·)).mapM id).mapM fun texts =>
      return (" ".intercalate (s!"@{law}" :: texts.toList), ← term (← inferType (mkAppN (.const law []) arguments)))

def problem (_ : Json) (goal : MVarId) : MetaM Json := do
  let survey ← Survey.of goal
  let ground := distinct ((survey.inTarget ++ survey.inHypotheses).filter (!·.hasLooseBVars))
  let positions ← (distinct ((ground.filterMap read?).map (·.2))).filterM isNat
  let variables := survey.variables.reverse.map (·.toExpr)
  let terms : Terms := { positions, all := positions ++ variables ++ (ground.filter fun e => (read? e).isSome) ++ #[mkNatLit 0] }
  let action : SmtM Json := do
    let hypotheses ← survey.hypotheses.mapM fun hypothesis => do
      return (toString hypothesis.userName, ← term hypothesis.type, hasQuantifier hypothesis.type)
    let schemas ← survey.hypotheses.flatMapM fun hypothesis => schemas terms (toString hypothesis.userName) hypothesis.type
    let (target, laws) := (← term survey.target, ← laws ground)
    return json% {
      declarations: $("\n".intercalate (preamble :: (← get).declarations.toList)), target: $target,
      hypotheses: $(hypotheses.map fun (name, formula, isQuantified) => Json.arr #[name, formula, isQuantified]),
      schemas: $schemas, laws: $laws }
  action.run #[] |>.run' {}

end Swarm.Smt
