import Swarm.Export.Wire

/-! The state of an export, and how values of each type are represented (see `swarm/lab/export.py`). -/

namespace Swarm.Export
open Lean Meta

structure Context where
  /-- The goal's type variables and instances. -/
  statics : Array Expr
  /-- Replaces them by `Nat` and its instances, so that a term can run. -/
  ground : Expr → Expr

structure State where
  /-- Identifiers that Python has, or is about to get. -/
  known : Std.HashSet String
  sorts : Array Json := #[]
  /-- The type behind each of `sorts`. -/
  types : Array (String × Expr) := #[]
  symbols : Array Json := #[]
  functions : Array Json := #[]
  nextLocal : Nat := 0

abbrev ExportM := ReaderT Context (StateRefT State MetaM)

/-- True the first time that an identifier is seen. -/
def isNew (id : String) : ExportM Bool :=
  modifyGet fun s => (!s.known.contains id, { s with known := s.known.insert id })

def wireOf (e : Expr) : ExportM String :=
  return (toWire (e.abstract (← read).statics.reverse)).compress

/-- Proofs and types have no value at run time. Propositions do: they are evaluated as Booleans. -/
def isErasedType (type : Expr) : MetaM Bool := do
  if ← isProp type then return true
  forallTelescopeReducing type (whnfType := true) fun _ result => return result.isSort && !result.isProp

/-- Which of a constructor's fields carry a value. -/
def relevantFields (ctor : ConstructorVal) : MetaM (Array Bool) :=
  forallTelescopeReducing ctor.type fun xs _ =>
    (xs.extract ctor.numParams).mapM fun x => return !(← isProof x) && !(← isTypeFormer x)

inductive Layout
  /-- `True` or `False`. -/
  | bool
  | int
  /-- An integer, for `Nat` and every type of the same shape. -/
  | peano (zero : Name)
  /-- The value of the only field. -/
  | wrapper
  /-- A tuple of the constructor's index and its fields. -/
  | tuple
  /-- Only primitives may look inside. -/
  | hidden

def layoutOf (typeName : Name) : MetaM Layout := do
  if typeName == ``Bool || typeName == ``Decidable then return .bool
  if typeName == ``Int then return .int
  if [``String, ``Float, `Std.DHashMap].contains typeName then return .hidden
  let info ← getConstInfoInduct typeName
  match ← info.ctors.mapM getConstInfoCtor with
  | [only] => return if !info.isRec && (← relevantFields only).count true == 1 then .wrapper else .tuple
  | [a, b] =>
    let (zero, succ) := if a.numFields == 0 then (a, b) else (b, a)
    let isSuccessor := succ.numFields == 1 && succ.type.isArrow && succ.type.bindingDomain!.isConstOf typeName
    return if zero.type.isConstOf typeName && isSuccessor then .peano zero.name else .tuple
  | _ => return .tuple

def shortName (name : Name) : String :=
  match name.eraseMacroScopes with
  | .str _ last => last
  | _ => "f"

/-- Was this declared in the user's file or project, rather than in Lean or a well-known library? -/
def isUsers (env : Environment) (name : Name) : Bool :=
  match env.getModuleIdxFor? name with
  | none => true
  | some index => ![`Init, `Std, `Lean, `Batteries, `Mathlib].contains env.header.moduleNames[index]!.getRoot

/-- The number of values of a type that is a range of naturals. -/
def rangeOf (type : Expr) : MetaM (Option Nat) := do
  match_expr type with
  | Fin n => (evalNat n).run
  | BitVec width => return (← (evalNat width).run).map (2 ^ ·)
  | UInt8 => return some (2 ^ 8)
  | UInt16 => return some (2 ^ 16)
  | UInt32 => return some (2 ^ 32)
  | UInt64 => return some (2 ^ 64)
  | _ => return none

/-- Describes a type to Python, once, and returns its identifier. -/
partial def exportSort (type : Expr) (depth := 0) : ExportM String := do
  let type ← whnfD type
  let wire ← wireOf type
  let id := digest ("sort" ++ wire)
  unless ← isNew id do return id
  let fields ← describe type
  let name := type.getAppFn.constName?.elim "" fun name => (privateToUserName name).toString
  let sort := Json.mkObj ([("id", toJson id), ("wire", toJson wire), ("name", toJson name)] ++ fields)
  modify fun s => { s with sorts := s.sorts.push sort, types := s.types.push (id, type) }
  return id
where
  shape (name : String) : List (String × Json) := [("shape", toJson name)]
  describe (type : Expr) : ExportM (List (String × Json)) := do
    if depth > 12 then return shape "unknown"
    if type.isProp then return shape "prop"
    if (← read).statics.contains type then return shape "atom"
    if let some size ← rangeOf type then return ("size", toJson (toString size)) :: shape "range"
    if type.isAppOf ``Fin then return shape "nat"
    if type.isArrow then
      let parts := #[← exportSort type.bindingDomain! (depth + 1), ← exportSort type.bindingBody! (depth + 1)]
      return ("parts", toJson parts) :: shape "function"
    let .const name levels := type.getAppFn | return shape "unknown"
    for (builtin, text) in [(``Nat, "nat"), (``Int, "int"), (``Bool, "bool"), (``Char, "char"), (``String, "string")] do
      if name == builtin then return shape text
    if name == `Std.HashMap then
      let pairs ← exportSort (← mkAppM ``List #[← mkAppM ``Prod (type.getAppArgs.take 2)]) (depth + 1)
      return ("constructors", json% [{ name: "ofList", fields: [$pairs] }]) :: shape "wrapper"
    let .inductInfo info ← getConstInfo name | return shape "unknown"
    if info.numIndices > 0 || info.ctors.isEmpty then return shape "unknown"
    let ctors ← info.ctors.toArray.mapM fun ctor => do
      forallTelescopeReducing (← inferType (mkAppN (.const ctor levels) type.getAppArgs)) fun xs _ => do
        let fields ← xs.mapM fun x => do
          if ← isProof x then return Json.null else toJson <$> exportSort (← inferType x) (depth + 1)
        return Json.mkObj [("name", toJson (shortName ctor)), ("fields", .arr fields)]
    let layout := match ← layoutOf name with
      | .peano _ => "peano" | .wrapper => "wrapper" | .tuple => "data" | _ => "unknown"
    return ("constructors", .arr ctors) :: shape layout

end Swarm.Export
