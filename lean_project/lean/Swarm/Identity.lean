import Lean
import Swarm.Sha256

/-!
What makes two statements the same. A constant of Lean's core is known by its name, and any other by a *digest* of its
content: its type and value with proofs erased and no names left, the constants in them known in the same way.

Equal keys only ever suggest a proof. Lean checks it again where it is used, so soundness does not rest on this file.
-/

namespace Swarm.Identity
open Lean Meta

private def isFrom (libraries : List Name) (env : Environment) (name : Name) : Bool :=
  env.getModuleIdxFor? name |>.any fun index => libraries.contains env.header.modules[index.toNat]!.module.getRoot

def isCore := isFrom [`Init, `Std, `Lean]

/-- The last part of a name, which stays when its declaration moves to another namespace or becomes private. -/
def baseName (name : Name) : String :=
  if let .str _ last := name.eraseMacroScopes then last else ""

/-- Documents may give one name different meanings, so a digest is kept with the very object that it was made from. -/
private initialize digests : IO.Ref (PHashMap Name (List (ConstantInfo × String))) ← IO.mkRef {}

private def meaningsKept := 8

private def eraseProofs (e : Expr) : MetaM Expr :=
  transform e fun e => do
    if ← isProof e then return .done (.app (.const ``lcProof []) (← inferType e))
    -- `panic!` holds the place where it was written, on which its value does not depend.
    if e.isAppOfArity ``panicWithPos 6 || e.isAppOfArity ``panicWithPosWithDecl 7 then return .done (e.getAppPrefix 2)
    return .continue

/-- A term written as numbered lines, one for each distinct subterm, so that sharing neither costs nor matters. -/
private structure Listing where
  text : String := ""
  lines : Std.HashMap String Nat := {}
  visited : Std.HashMap Expr Nat := {}
  universes : Array Name := #[]
  /-- The constants from outside Lean's core, in order of first occurrence. -/
  constants : Array Name := #[]

private abbrev ListingM := StateRefT Listing MetaM

private def line (text : String) : ListingM Nat := modifyGet fun s =>
  match s.lines[text]? with
  | some number => (number, s)
  | none => (s.lines.size, { s with lines := s.lines.insert text s.lines.size, text := s.text ++ text ++ "\n" })

private def level : Level → ListingM String
  | .zero => return "0"
  | .succ u => return s!"{← level u}+"
  | .max u v => return s!"max({← level u},{← level v})"
  | .imax u v => return s!"imax({← level u},{← level v})"
  | .param name | .mvar ⟨name⟩ => modifyGet fun s =>
    let index := s.universes.idxOf name
    (s!"u{index}", if index < s.universes.size then s else { s with universes := s.universes.push name })

mutual

/-- `group` holds the constants being defined, which are known by position. -/
private partial def list (group : List Name) (e : Expr) : ListingM Nat := withIncRecDepth do
  if let some number := (← get).visited[e]? then return number
  let constant (name : Name) : ListingM String := do
    if let some index := group.idxOf? name then return s!"self{index}"
    if isCore (← getEnv) name then return toString name
    modify fun s => if s.constants.contains name then s else { s with constants := s.constants.push name }
    return s!"{(← get).constants.idxOf name} {← digest name}" -- two constants may have the same digest
  let number ← match e with
    | .mdata _ body => list group body
    | .app (.const ``lcProof []) _ => line "proof"
    | .app f x => do line s!"@ {← list group f} {← list group x}"
    | .lam _ type body _ => do line s!"fun {← list group type} {← list group body}"
    | .forallE _ type body _ => do line s!"all {← list group type} {← list group body}"
    | .letE _ type value body _ => do line s!"let {← list group type} {← list group value} {← list group body}"
    | .proj _ index body => do line s!". {index} {← list group body}"
    | .const name levels => do line s!"const {← constant name} {← levels.mapM level}"
    | .sort u => do line s!"sort {← level u}"
    | .bvar index => line s!"# {index}"
    | .lit (.natVal n) => line s!"nat {n}"
    | .lit (.strVal s) => line s!"str {s.quote}"
    | .fvar ⟨name⟩ | .mvar ⟨name⟩ => line s!"free {name}"
  modify fun s => { s with visited := s.visited.insert e number }
  return number

private partial def listing (group : List Name) (terms : List Expr) : MetaM Listing := do
  let write : ListingM Unit := terms.forM fun term => do discard <| line s!"term {← list group (← eraseProofs term)}"
  return (← write.run {}).2

/--
Thousands of definitions lie beneath a statement about the reals, and nobody renames them. So those of Mathlib go by
their names and the hashes that Lean keeps with each term, which takes no type inference.
-/
private partial def hashedContent (info : ConstantInfo) : MetaM String := do
  let env ← getEnv
  let terms ← match info with
    | .inductInfo type => (type.all ++ type.ctors).mapM fun name => (·.type) <$> getConstInfo name
    | .defnInfo { safety := .safe, type, value, .. } => pure [type, value]
    | _ => pure [info.type]
  let group := if let .inductInfo type := info then type.all else []
  let inside := terms.flatMap (·.getUsedConstants.toList) |>.filter fun name =>
    !group.contains name && !isCore env name && !wasOriginallyTheorem env name
  return s!"{info.name} {terms.map (·.hash)} {(← inside.mapM digest).map hash}"

private partial def content (info : ConstantInfo) : MetaM String := do
  if isFrom [`Mathlib] (← getEnv) info.name then return ← hashedContent info
  let text (group : List Name) (terms : List Expr) := (·.text) <$> listing group terms
  match info with
  | .inductInfo type =>
    let types ← type.all.mapM getConstInfoInduct
    let constructors ← (types.flatMap (·.ctors)).mapM getConstInfoCtor
    let terms := types.map (·.type) ++ constructors.map (·.type)
    let group := type.all ++ constructors.map (·.name)
    return s!"inductive {type.all.idxOf type.name} {type.numParams} {types.map (·.numCtors)}\n{← text group terms}"
  | .ctorInfo constructor => return s!"constructor {constructor.cidx} {← digest constructor.induct}"
  | .defnInfo { safety := .safe, type, value, .. } => return s!"def\n{← text [] [type, value]}"
  | .recInfo _ | .thmInfo _ => return s!"typed\n{← text [] [info.type]}"
  -- The logic cannot see inside these, so only their names tell them apart.
  | _ => return s!"opaque {baseName info.name}\n{← text [] [info.type]}"

/-- Equal for two constants that differ only in names and proofs, all the way down to Lean's core. -/
partial def digest (name : Name) : MetaM String := do
  let info ← getConstInfo name
  let meanings := (← digests.get).findD name []
  if let some (_, known) := meanings.find? fun (other, _) => unsafe ptrEq other info then return known
  -- Each definition gets the whole recursion limit: Mathlib stacks hundreds of them.
  let text ← withTheReader Core.Context ({ · with currRecDepth := 0 }) <| withLCtx {} {} <| content info
  let result := Sha256.hex text
  digests.modify fun all => all.insert name ((info, result) :: (all.findD name []).take (meaningsKept - 1))
  return result

end

/-- Tells apart constants of one document whose content is the same, without using their namespaces. -/
private def label (name : Name) : MetaM String := do
  let (env, base, own) := (← getEnv, baseName name, ← digest name)
  if isMatcherCore env name then return "matcher"
  if env.isImportedConst name then return s!"{base} 0"
  let namesakes := env.constants.foldStage2 (s := #[]) fun all other _ =>
    if other != name && baseName other == base then all.push other else all
  let twins ← namesakes.filterM fun other => pure (env.containsOnBranch other) <&&> (· == own) <$> digest other
  let declared ← if twins.isEmpty then pure #[] else env.getLocalConstantInfos (skipTheoremSubDecls := true)
  return s!"{base} {(declared.takeWhile (·.name != name)).countP (twins.contains ·.name)}"

structure Statement where
  /-- Stays the same in another file or namespace. In one document, equal keys mean the same statement. -/
  key : String
  /-- Stays the same even when the definitions are renamed. -/
  shape : String
  /-- The constants from outside Lean's core that the statement names, in an order that depends on `shape` alone. -/
  constants : Array Name

def identify (closedType : Expr) : MetaM Statement := withDefault do
  let { text, constants, .. } ← listing [] [← instantiateMVars closedType]
  let shape := Sha256.hex text
  return { shape, constants, key := Sha256.hex s!"{shape} {← constants.mapM label}" }

def key (closedType : Expr) : MetaM String := (·.key) <$> identify closedType

end Swarm.Identity
