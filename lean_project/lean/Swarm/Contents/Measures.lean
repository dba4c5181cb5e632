import Swarm.Server.Vocabulary

/-! Reads a value of a user's own list or tree as the `List` of its elements. -/

namespace Swarm.Contents
open Lean Meta

/-- Types with more constructors are syntax trees, and seldom about their elements. -/
private def maxConstructors := 4

/-- For a type's name, the function that reads its values as lists or as numbers. -/
abbrev Measures := NameMap Name

/-- Those of the functions that take one value of one of the file's types. The first for each type wins. -/
def Measures.of (functions : Array Name) : MetaM Measures :=
  functions.foldrM (init := {}) fun function measures => do
    forallTelescope (← getConstVal function).type fun xs _ => do
      let #[x] ← xs.filterM (BinderInfo.isExplicit <$> ·.fvarId!.getBinderInfo) | return measures
      let some type := (← inferType x).getAppFn.constName? | return measures
      return if isOwn (← getEnv) type then measures.insert type function else measures

/-- The value as its measure reads it. -/
def Measures.read (measures : Measures) (value : Expr) : MetaM Expr := do
  match (← whnfR (← inferType value)).getAppFn.constName?.bind measures.find? with
  | some measure => mkAppM measure #[value]
  | none => pure value

/-- The file's own functions from a structure to a list, which save defining one. -/
def ownMeasures (vocabulary : Vocabulary) : MetaM (Array Name) :=
  (vocabulary.definitions.filter (·.recursesOn.isSome)).map (·.name) |>.filterM fun name =>
    return (← getConstVal name).type.getForallBody.isAppOf ``List

/-- One alternative of a measure. The element of a node with two branches goes between them. -/
private def alternative (measure : String) (self element : Expr) (constructor : Name) (fields : Array Expr) : MetaM String := do
  let mut (pattern, parts) := (s!".{constructor.getString!}", #[])
  for field in fields, name in "abcdefghijklmnop".toList do
    unless (← field.fvarId!.getBinderInfo).isExplicit do continue
    let type ← inferType field
    let part? := if type == self then some (false, s!"{measure} {name}") else if type == element then some (true, s!"{name}")
      else if type.app1? ``List == some element then some (false, s!"{name}") else none
    (pattern, parts) := (pattern ++ if part?.isSome then s!" {name}" else " _", parts ++ part?.toArray)
  if let (#[x], #[left, right]) := parts.partition (·.1) then parts := #[left, x, right]
  let join (part : Bool × String) (rest : String) :=
    if part.1 then (if rest == "[]" then s!"[{part.2}]" else s!"{part.2} :: {rest}") else if rest == "[]" then part.2 else s!"{part.2} ++ {rest}"
  return s!"  | {pattern} => {parts.foldr join "[]"}"

structure Source where
  name : String
  text : String
  /-- The statement that it is injective, if the type is just a list. -/
  injective : Option String

/-- A measure for the type, if it holds elements. -/
def definition? (name : Name) : MetaM (Option Source) := do
  let some (.inductInfo info) := (← getEnv).find? name | return none
  unless info.isRec && !info.isNested && info.all.length == 1 && info.numIndices == 0 && info.ctors.length ≤ maxConstructors do return none
  let levels := info.levelParams.map mkLevelParam
  forallTelescope info.type fun parameters sort => do
    unless !sort.isProp && (← parameters.allM (isType ·)) do return none
    let self := mkAppN (.const name levels) parameters
    let withFields {α : Type} (constructor : Name) (action : Array Expr → MetaM α) : MetaM α := do
      forallTelescope (← inferType (mkAppN (.const constructor levels) parameters)) fun fields _ => action fields
    let layouts ← info.ctors.mapM (withFields · (·.mapM inferType))
    let isElement (type : Expr) := type != self && !type.hasAnyFVar fun id => !parameters.contains (.fvar id)
    -- What comes before the branches is a colour or a height, if something stands between them.
    let between := layouts.findSome? fun types => (types.toList.dropWhile (· != self)).dropLast.find? isElement
    let some first := between <|> layouts.findSome? (·.find? isElement) | return none
    let element := (first.app1? ``List).getD first
    let measure := s!"itemsOf{name.getString!}"
    let binders ← parameters.mapM fun parameter => return s!" \{{← ppExpr parameter} : Type _}"
    let alternatives ← info.ctors.mapM fun constructor => withFields constructor (alternative measure self element constructor)
    let head := s!"def {measure}{String.join binders.toList} : {← ppExpr self} → {← ppExpr (← mkAppM ``List #[element])}"
    let isList := layouts.length == 2 && layouts.contains #[] && (layouts.contains #[element, self] || layouts.contains #[self, element])
    let injective := s!"∀{String.join binders.toList} (a b : {← ppExpr self}), a = b ↔ {measure} a = {measure} b"
    return some { name := measure, text := "\n".intercalate (head :: alternatives), injective := if isList then injective else none }

end Swarm.Contents
