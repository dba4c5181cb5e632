import Swarm.Frontend
import Swarm.Judge.Wire

/-! What the judge is told about a file. The original's summary is trusted; the solution's is a claim to be checked. -/

namespace Swarm.Judge
open Lean

structure Command where
  start : Nat
  stop : Nat
  line : Nat
  /-- A hash of its text, to recognise it in the other file. -/
  fingerprint : String
  /-- Its first error. -/
  error? : Option Frontend.Diagnostic
  /-- Whether it is a declaration, or could not be parsed and so may be one. -/
  declares : Bool
  deriving Inhabited, ToJson, FromJson

/-- A declaration that the author wrote, as opposed to a matcher, an equation lemma or the like. -/
structure Root (ν : Type) where
  name : ν
  /-- The name as written, or `example`. -/
  label : String
  /-- False when Lean made the name up, so that it may differ between the files. -/
  named : Bool
  /-- Written with the keyword `axiom`. Lean also makes axioms of declarations that fail. -/
  assumed : Bool
  command : Nat
  deriving Inhabited, ToJson, FromJson

structure Summary (ν τ : Type) where
  imports : Array Name
  commands : Array Command
  roots : Array (Root ν)
  /--
  For a solution, every constant, each group being one declaration and using only those before it. For an original,
  the patterns that these must match.
  -/
  groups : Array (Array (Constant ν τ))
  deriving ToJson, FromJson

structure Packed where
  summary : Summary Nat Nat
  table : Table
  deriving ToJson, FromJson

def Summary.pack (summary : Summary Name Expr) : Packed :=
  let write : WriteM (Summary Nat Nat) :=
    return { summary with
      roots := ← summary.roots.mapM fun root => return { root with name := ← writeName root.name }
      groups := ← summary.groups.mapM (·.mapM Constant.write) }
  let (summary, writer) := write.run {}
  { summary, table := writer.table }

def Packed.unpack (packed : Packed) : Except String (Summary Name Expr) := do
  let reader ← packed.table.read
  return { packed.summary with
    roots := ← packed.summary.roots.mapM fun root => return { root with name := ← reader.name root.name }
    groups := ← packed.summary.groups.mapM (·.mapM reader.constant) }

/-- The declaration that this constant is, or that Lean made it for. -/
def owner? (declarations : Std.HashSet Name) (name : Name) : Option Name :=
  climb name <|> climb (privateToUserName name)
where
  climb : Name → Option Name
    | .anonymous => none
    | name@(.str parent _) | name@(.num parent _) => if declarations.contains name then name else climb parent

/-- In a pattern, stands for any proof. -/
def wildcard : Expr := .const .anonymous []

/-- What the author wrote as part of a declaration and Lean keeps beside it: a `partial` body, a field's default. -/
def companions (constant : Constant Name Expr) : Array Name :=
  let defaults := #[constant.name.str "_default"]
  if constant.kind == .opaque then defaults.push (constant.name.str "_unsafe_rec") else defaults

end Swarm.Judge
