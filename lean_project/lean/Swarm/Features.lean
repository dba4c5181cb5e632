import Lean

/-!
What the premise ranking knows of a statement: its constants, and which stands directly under which.
Purely syntactic, since it runs over every theorem that a file imports.
-/

namespace Swarm.Features
open Lean

/-- The bits that say where in a statement a feature occurs. swarm/retrieval/block.py has the same list. -/
def left : UInt8 := 1
def right : UInt8 := 2
def hypothesis : UInt8 := 4

structure Found where
  roles : Std.HashMap UInt32 UInt8 := {}
  symbols : NameSet := {}
  visited : Std.HashSet (Expr × UInt8) := {}

def logic : List Name :=
  [``Eq, ``HEq, ``Ne, ``Iff, ``And, ``Or, ``Not, ``True, ``False, ``Exists, ``Nonempty,
   ``Decidable, ``Decidable.decide, ``ite, ``dite, ``Bool, ``Bool.true, ``Bool.false, ``instDecidableEqBool]

/-- Private names differ from module to module, and their features should not. -/
private def nameHash (name : Name) : UInt64 := hash (privateToUserName name)

/-- A number is known by its value when that is small enough to matter, as in `n + 0`. -/
private def head? (e : Expr) : Option UInt64 :=
  match e.nat?, e.getAppFn with
  | some n, _ => some (hash (min n 3))
  | _, .const name _ => some (nameHash name)
  | _, _ => none

private def note (feature : UInt64) (role : UInt8) : StateM Found Unit :=
  modify fun s => { s with roles := s.roles.alter feature.toUInt32 fun old => some (old.getD 0 ||| role) }

private partial def walk (env : Environment) (role : UInt8) (e : Expr) : StateM Found Unit := do
  if (← get).visited.contains (e, role) then return
  modify fun s => { s with visited := s.visited.insert (e, role) }
  match e with
  | .forallE _ type body _ | .lam _ type body _ => walk env role type; walk env role body
  | .letE _ _ value body _ => walk env role value; walk env role body
  | .mdata _ body | .proj _ _ body => walk env role body
  | .app .. | .const .. =>
    let .const name _ := e.getAppFn | walk env role e.getAppFn; e.getAppArgs.forM (walk env role)
    if wasOriginallyTheorem env name then return
    let own := (head? e).getD 0
    note own role
    if e.nat?.isSome then return
    modify fun s => { s with symbols := s.symbols.insert name }
    let mut signature := (env.find? name).map (·.type) |>.getD default
    for argument in e.getAppArgs, position in 0...* do
      let isInstance := signature.isForall && signature.binderInfo.isInstImplicit
      if signature.isForall then signature := signature.bindingBody!
      unless isInstance do
        if let some child := head? argument.consumeMData then note (mixHash (mixHash own (hash position)) child) role
        walk env role argument
  | _ => pure ()

/-- A conclusion that is no equation counts as a left side: it is what has to match. -/
private partial def statement (env : Environment) : Expr → StateM Found Unit
  | .forallE _ type body _ => do walk env hypothesis type; statement env body
  | .mdata _ body | .letE _ _ _ body _ => statement env body
  | conclusion => do
    match conclusion.iff? <|> conclusion.eq?.map (·.2) with
    | some (lhs, rhs) => walk env left lhs; walk env right rhs
    | none => walk env left conclusion

def ofStatement (env : Environment) (type : Expr) : Found := (statement env type |>.run {}).2

/-- A proof may unfold the given definitions, and then needs lemmas about what is inside them. -/
def ofGoal (env : Environment) (type : Expr) (definitions : Array Name) : Found :=
  let bodies := definitions.filterMap fun name => (env.find? name).bind (·.value?)
  (bodies.forM (walk env hypothesis) |>.run (ofStatement env type)).2

end Swarm.Features
