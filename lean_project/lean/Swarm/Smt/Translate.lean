import Swarm.Export.Terms
import Swarm.Server.Vocabulary

/-!
Terms as SMT-LIB, for a solver that advises which facts a proof needs. Linear arithmetic, logic, options, pairs and reading a
sequence keep their meaning, and everything else becomes an unknown function. Nothing here is trusted.
-/

namespace Swarm.Smt
open Lean Meta

structure State where
  names : ExprMap String := {}
  declarations : Array String := #["(declare-datatypes ((Opt 1)) ((par (T) ((none) (some (val T))))))",
    "(declare-datatypes ((Pair 2)) ((par (A B) ((pair (first A) (second B))))))"]

/-- It reads the variables that quantifiers bind. -/
abbrev SmtM := ReaderT (Array Expr) (StateRefT State MetaM)

def call (function : String) (arguments : Array String) : String :=
  if arguments.isEmpty then function else s!"({function} {" ".intercalate arguments.toList})"

private def declared (key : Expr) (declaration : String → SmtM String) : SmtM String := do
  if let some name := (← get).names[key]? then return name
  let name := s!"u{(← get).names.size}"
  modify fun state => { state with names := state.names.insert key name }
  let text ← declaration name
  modify fun state => { state with declarations := state.declarations.push text }
  return name

partial def sortOf (type : Expr) : SmtM String := do
  let type ← whnfR type
  if type.isProp || type.isConstOf ``Bool then return "Bool"
  if type.isConstOf ``Nat || type.isConstOf ``Int then return "Int"
  if let some inner := type.app1? ``Option then return call "Opt" #[← sortOf inner]
  if let some (a, b) := type.app2? ``Prod then return call "Pair" #[← sortOf a, ← sortOf b]
  if let some state := type.app1? ``ForInStep then return call "Pair" #["Bool", ← sortOf state]
  declared type fun name => pure s!"(declare-sort {name} 0)"

def isNat (e : Expr) : MetaM Bool := return (← whnfR (← inferType e)).isConstOf ``Nat

private def unknown (key : Expr) (arguments : Array (Expr × String)) (result : Expr) : SmtM String := do
  let name ← declared key fun name => do
    return s!"(declare-fun {name} ({" ".intercalate (← arguments.mapM (sortOf ·.1)).toList}) {← sortOf result})"
  let value := call name (arguments.map (·.2))
  return if (← whnfR result).isConstOf ``Nat then call "abs" #[value] else value

def variableName (bound : Array Expr) (x : Expr) : String := s!"b{bound.idxOf x}"

mutual

partial def term (e : Expr) : SmtM String := withIncRecDepth do
  let e := e.consumeMData.headBeta
  let of (function : String) (arguments : Array Expr) : SmtM String := call function <$> arguments.mapM term
  let onNumbers (type : Expr) (meaning : SmtM String) : SmtM String := do if (← sortOf type) == "Int" then meaning else anything e
  let noneOf (option : Expr) : SmtM String := do return s!"(as none {← sortOf (← inferType option)})"
  if (← read).contains e then return variableName (← read) e
  if let .fvar id := e then if let some value ← id.getValue? (allowNondep := true) then return ← term value
  if let .letE _ _ value body _ := e then return ← term (body.instantiate1 value)
  if let .forallE name type body _ := e then return ← quantifier "forall" "=>" (.lam name type body .default)
  if let some n := e.nat? <|> e.rawNatLit? then return ← onNumbers (← inferType e) (pure (toString n))
  if let some (sequence, position) := read? e then
    let type ← whnfR (← inferType sequence)
    if (type.isAppOf ``List || type.isAppOf ``Array) && (← isNat position) then
      let value ← entry sequence (← term position)
      unless e.isAppOf ``getElem? do return value
      return s!"(ite (< {← term position} {← size sequence}) ((as some {← sortOf (← inferType e)}) {value}) {← noneOf e})"
  match_expr e with
  | True => pure "true" | Bool.true => pure "true" | False => pure "false" | Bool.false => pure "false"
  | And a b => of "and" #[a, b] | Bool.and a b => of "and" #[a, b]
  | Or a b => of "or" #[a, b] | Bool.or a b => of "or" #[a, b]
  | Not a => of "not" #[a] | Bool.not a => of "not" #[a]
  | Eq _ a b => of "=" #[a, b] | Iff a b => of "=" #[a, b] | BEq.beq _ _ a b => of "=" #[a, b]
  | Ne _ a b => of "distinct" #[a, b] | bne _ _ a b => of "distinct" #[a, b]
  | Decidable.decide p _ => term p
  | Exists _ predicate => quantifier "exists" "and" predicate
  | ite _ condition _ a b => of "ite" #[condition, a, b]
  | dite _ condition _ a b => of "ite" #[condition, a.beta #[Export.someProof condition], b.beta #[Export.someProof (mkNot condition)]]
  | LE.le type _ a b => onNumbers type (of "<=" #[a, b]) | LT.lt type _ a b => onNumbers type (of "<" #[a, b])
  | GE.ge type _ a b => onNumbers type (of ">=" #[a, b]) | GT.gt type _ a b => onNumbers type (of ">" #[a, b])
  | HAdd.hAdd type _ _ _ a b => onNumbers type (of "+" #[a, b])
  | HSub.hSub type _ _ _ a b => onNumbers type do if ← isNat e then return call "nat" #[← of "-" #[a, b]] else of "-" #[a, b]
  | HMul.hMul type _ _ _ a b => if a.int?.isSome || b.int?.isSome then onNumbers type (of "*" #[a, b]) else anything e
  | HDiv.hDiv type _ _ _ a b => if b.nat?.any (· > 0) then onNumbers type (of "div" #[a, b]) else anything e
  | HMod.hMod type _ _ _ a b => if b.nat?.any (· > 0) then onNumbers type (of "mod" #[a, b]) else anything e
  | Neg.neg type _ a => onNumbers type (of "-" #[a])
  | Max.max type _ a b => onNumbers type (of "larger" #[a, b]) | Nat.max a b => of "larger" #[a, b]
  | Min.min type _ a b => onNumbers type (of "smaller" #[a, b]) | Nat.min a b => of "smaller" #[a, b]
  | Nat.succ a => return s!"(+ {← term a} 1)"
  | Nat.cast type _ a => onNumbers type (term a) | Int.ofNat a => term a
  | Int.toNat a => of "nat" #[a] | Int.natAbs a => of "abs" #[a]
  | Prod.mk _ _ a b => of s!"(as pair {← sortOf (← inferType e)})" #[a, b]
  | Prod.fst _ _ a => of "first" #[a] | Prod.snd _ _ a => of "second" #[a]
  | Prod.casesOn _ _ _ a both => term (both.beta #[← mkAppM ``Prod.fst #[a], ← mkAppM ``Prod.snd #[a]])
  | ForInStep.yield _ a => of s!"(as pair {← sortOf (← inferType e)})" #[toExpr true, a]
  | ForInStep.done _ a => of s!"(as pair {← sortOf (← inferType e)})" #[toExpr false, a]
  | Option.casesOn _ _ a absent present =>
    let content := mkApp3 (.const ``Option.get [← getDecLevel (← inferType a)]) (← whnfR (← inferType a)).appArg! a (Export.someProof (.const ``True []))
    return s!"(ite (= {← term a} {← noneOf a}) {← term absent} {← term (present.beta #[content])})"
  | Option.get _ a _ => of "val" #[a]
  | Option.none _ => noneOf e
  | Option.some _ a => of s!"(as some {← sortOf (← inferType e)})" #[a]
  | Option.isNone _ a => return s!"(= {← term a} {← noneOf a})"
  | Option.isSome _ a => return s!"(distinct {← term a} {← noneOf a})"
  | Option.getD _ a other => return s!"(ite (= {← term a} {← noneOf a}) {← term other} (val {← term a}))"
  | List.length _ sequence => size sequence | Array.size _ sequence => size sequence
  | _ =>
    if let some name := e.getAppFn.constName? then
      let isSimpleMatch ← pure (isMatcherAppCore (← getEnv) e) <&&> (discriminants (← getEnv) e).allM fun value =>
        return [``Option, ``Prod].any (← whnfR (← inferType value)).isAppOf
      if isSimpleMatch || (isOwn (← getEnv) name && (← definition? name).any (!·.isRecursive)) then
        if let some unfolded ← delta? e then return ← term unfolded
    anything e

partial def quantifier (kind connective : String) (predicate : Expr) : SmtM String := do
  lambdaBoundedTelescope (← etaExpand predicate) 1 fun xs body => do
    let (x, type) := (xs[0]!, ← inferType xs[0]!)
    if ← isProp type then return call connective #[← term type, ← term (body.replaceFVar x (Export.someProof type))]
    withReader (·.push x) do
      let (name, inner) := (← term x, ← term body)
      return s!"({kind} (({name} {← sortOf type})) {if ← isNat x then s!"({connective} (>= {name} 0) {inner})" else inner})"

partial def anything (e : Expr) : SmtM String := do
  let (function, parts) ← Export.splitApplication e
  let bound := (← read).filter (·.occurs function)
  let arguments ← (bound ++ parts).mapM fun part => return (← inferType part, ← term part)
  unknown (Export.withoutNames (← mkLambdaFVars bound function)) arguments (← inferType e)

partial def size (sequence : Expr) : SmtM String := do
  let type ← inferType sequence
  match_expr ← zetaReduce sequence with
  | Array.toList _ a => size a | Array.set! _ a _ _ => size a | Array.setIfInBounds _ a _ _ => size a | List.set _ a _ _ => size a
  | List.reverse _ a => size a
  | List.take _ n a => return s!"(smaller {← term n} {← size a})"
  | Array.push _ a _ => return s!"(+ {← size a} 1)" | List.cons _ _ a => return s!"(+ {← size a} 1)"
  | _ => unknown (mkApp (.const `size []) type) #[(type, ← term sequence)] Nat.mkType

partial def entry (sequence : Expr) (position : String) : SmtM String := do
  let type ← whnfR (← inferType sequence)
  let written (a place value : Expr) := do
    return s!"(ite (and (= {position} {← term place}) (< {position} {← size a})) {← term value} {← entry a position})"
  match_expr ← zetaReduce sequence with
  | Array.toList _ a => entry a position | List.take _ _ a => entry a position
  | Array.set! _ a i value => written a i value | Array.setIfInBounds _ a i value => written a i value
  | List.set _ a i value => written a i value
  | List.reverse _ a => entry a s!"(nat (- {← size a} 1 {position}))"
  | Array.push _ a value => return s!"(ite (= {position} {← size a}) {← term value} {← entry a position})"
  | List.cons _ head a => return s!"(ite (= {position} 0) {← term head} {← entry a s!"(- {position} 1)"})"
  | _ => unknown (mkApp (.const `entry []) type) #[(type, ← term sequence), (Nat.mkType, position)] type.appArg!

end

def preamble : String := "(define-fun nat ((x Int)) Int (ite (< x 0) 0 x))
(define-fun larger ((x Int) (y Int)) Int (ite (< x y) y x))
(define-fun smaller ((x Int) (y Int)) Int (ite (< x y) x y))"

end Swarm.Smt
