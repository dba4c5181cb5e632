import Lean.Data.Json
import Lean.Util.FoldConsts

/-!
Constants as JSON. Terms are rows of numbers that can only point at earlier rows, so whatever is read is a finite term
with no metavariable or free variable. Binder names, binder kinds and metadata, which the kernel ignores, are dropped.
-/

namespace Swarm.Judge
open Lean

inductive Kind where
  | axiom | theorem | definition | opaque | inductive (numParams : Nat) | constructor | recursor | quotient
  deriving BEq, Inhabited, ToJson, FromJson

deriving instance ToJson, FromJson for DefinitionSafety

/-- Names are of type `ν` and terms of type `τ`; on the wire both are row numbers. -/
structure Constant (ν τ : Type) where
  name : ν
  levelParams : Array ν
  kind : Kind
  safety : DefinitionSafety
  type : τ
  /-- The value; for an inductive type its constructors and the types declared with it. -/
  body : Array τ
  /-- The kernel's hint for unfolding: 0 for last, 1 for first, and otherwise the height plus 2. -/
  hint : Nat := 0
  deriving Inhabited, ToJson, FromJson

def Constant.ofInfo (info : ConstantInfo) : Constant Name Expr :=
  let make (kind : Kind) (body : List Expr) : Constant Name Expr :=
    { kind, body := body.toArray, name := info.name, levelParams := info.levelParams.toArray, type := info.type
      safety := if info.isUnsafe then .unsafe else if info.isPartial then .partial else .safe }
  match info with
  | .axiomInfo _ => make .axiom []
  | .thmInfo info => make .theorem [info.value]
  | .defnInfo info =>
    { make .definition [info.value] with
      hint := match info.hints with | .opaque => 0 | .abbrev => 1 | .regular height => height.toNat + 2 }
  | .opaqueInfo info => make .opaque [info.value]
  | .inductInfo info => make (.inductive info.numParams) ((info.ctors ++ info.all).map mkConst)
  | .ctorInfo info => make .constructor [mkConst info.induct]
  | .recInfo info => make .recursor (info.all.map mkConst)
  | .quotInfo _ => make .quotient []

def Constant.uses (constant : Constant Name Expr) : Array Name :=
  (constant.body.foldl Expr.app constant.type).getUsedConstants

def Constant.mapM [Monad m] (constant : Constant ν τ) (name : ν → m ν') (term : τ → m τ') : m (Constant ν' τ') :=
  return { constant with
    name := ← name constant.name, levelParams := ← constant.levelParams.mapM name
    type := ← term constant.type, body := ← constant.body.mapM term }

/-- Row 0 of `names` is the anonymous name and row 0 of `levels` is zero; neither is written. -/
structure Table where
  strings : Array String := #[]
  names : Array (Array Nat) := #[]
  levels : Array (Array Nat) := #[]
  terms : Array (Array Nat) := #[]
  deriving ToJson, FromJson

structure Writer where
  table : Table := {}
  names : Std.HashMap Name Nat := {(.anonymous, 0)}
  levels : Std.HashMap Level Nat := {(.zero, 0)}
  terms : Std.HashMap Expr Nat := {}

abbrev WriteM := StateM Writer

private def writeString (text : String) : WriteM Nat :=
  modifyGet fun writer => (writer.table.strings.size, { writer with table.strings := writer.table.strings.push text })

partial def writeName (name : Name) : WriteM Nat := do
  if let some index := (← get).names[name]? then return index
  let row ← match name with
    | .str parent text => pure #[0, ← writeName parent, ← writeString text]
    | .num parent number => pure #[1, ← writeName parent, number]
    | .anonymous => pure #[]
  modifyGet fun writer =>
    let index := writer.table.names.size + 1
    (index, { writer with table.names := writer.table.names.push row, names := writer.names.insert name index })

private partial def writeLevel (level : Level) : WriteM Nat := do
  if let some index := (← get).levels[level]? then return index
  let row ← match level with
    | .succ a => pure #[0, ← writeLevel a]
    | .max a b => pure #[1, ← writeLevel a, ← writeLevel b]
    | .imax a b => pure #[2, ← writeLevel a, ← writeLevel b]
    | .param name => pure #[3, ← writeName name]
    | .zero | .mvar _ => pure #[]
  modifyGet fun writer =>
    let index := writer.table.levels.size + 1
    (index, { writer with table.levels := writer.table.levels.push row, levels := writer.levels.insert level index })

partial def writeTerm (term : Expr) : WriteM Nat := do
  if let .mdata _ inner := term then return ← writeTerm inner
  if let some index := (← get).terms[term]? then return index
  let row ← match term with
    | .app f a => pure #[0, ← writeTerm f, ← writeTerm a]
    | .bvar index => pure #[1, index]
    | .sort level => pure #[2, ← writeLevel level]
    | .const name levels => pure (#[3, ← writeName name] ++ (← levels.toArray.mapM writeLevel))
    | .lam _ type body _ => pure #[4, ← writeTerm type, ← writeTerm body]
    | .forallE _ type body _ => pure #[5, ← writeTerm type, ← writeTerm body]
    | .letE _ type value body _ => pure #[6, ← writeTerm type, ← writeTerm value, ← writeTerm body]
    | .lit (.natVal number) => pure #[7, ← writeString number.repr]
    | .lit (.strVal text) => pure #[8, ← writeString text]
    | .proj name field value => pure #[9, ← writeName name, field, ← writeTerm value]
    | .mdata .. | .fvar _ | .mvar _ => pure #[]
  modifyGet fun writer =>
    let index := writer.table.terms.size
    (index, { writer with table.terms := writer.table.terms.push row, terms := writer.terms.insert term index })

def Constant.write (constant : Constant Name Expr) : WriteM (Constant Nat Nat) :=
  constant.mapM writeName writeTerm

private def row (rows : Array α) (index : Nat) : Except String α :=
  rows[index]?.elim (.error "a reference to nothing") .ok

/-- The kernel keeps these numbers in machine words. -/
private def small (number : Nat) : Except String Nat :=
  if number < 2 ^ 20 - 1 then .ok number else .error "an index is too large"

structure Reader where
  names : Array Name
  terms : Array Expr

def Table.read (table : Table) : Except String Reader := do
  let mut names := #[Name.anonymous]
  for numbers in table.names do
    names := names.push <| ← match numbers.toList with
      | [0, parent, text] => Name.str <$> row names parent <*> row table.strings text
      | [1, parent, number] => (Name.num · number) <$> row names parent
      | _ => throw "a malformed name"
  let mut levels := #[Level.zero]
  for numbers in table.levels do
    levels := levels.push <| ← match numbers.toList with
      | [0, a] => Level.succ <$> row levels a
      | [1, a, b] => Level.max <$> row levels a <*> row levels b
      | [2, a, b] => Level.imax <$> row levels a <*> row levels b
      | [3, name] => Level.param <$> row names name
      | _ => throw "a malformed universe level"
  let mut terms : Array Expr := #[]
  for numbers in table.terms do
    terms := terms.push (← readTerm names levels terms numbers.toList)
  return { names, terms }
where
  readTerm (names : Array Name) (levels : Array Level) (terms : Array Expr) : List Nat → Except String Expr
    | [0, f, a] => return .app (← row terms f) (← row terms a)
    | [1, index] => return .bvar (← small index)
    | [2, level] => return .sort (← row levels level)
    | 3 :: name :: arguments => return .const (← row names name) (← arguments.mapM (row levels))
    | [4, type, body] => return .lam `x (← row terms type) (← row terms body) .default
    | [5, type, body] => return .forallE `x (← row terms type) (← row terms body) .default
    | [6, type, value, body] => return .letE `x (← row terms type) (← row terms value) (← row terms body) false
    | [7, digits] => do (← row table.strings digits).toNat?.elim (throw "a malformed number") (pure <| mkRawNatLit ·)
    | [8, text] => return .lit (.strVal (← row table.strings text))
    | [9, name, field, value] => return .proj (← row names name) (← small field) (← row terms value)
    | _ => throw "a malformed term"

def Reader.name (reader : Reader) (index : Nat) : Except String Name :=
  row reader.names index

def Reader.constant (reader : Reader) (constant : Constant Nat Nat) : Except String (Constant Name Expr) :=
  constant.mapM reader.name (row reader.terms)

end Swarm.Judge
