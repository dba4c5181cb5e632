import Lean.Util.Recognizers

/-! Evaluates arithmetic over `Nat`, `Int` and `Rat`. The results only guide guesses, which Lean then checks. -/

namespace Swarm.Arithmetic
open Lean

inductive Domain where
  | nat | int | rat
  deriving BEq, Inhabited

def Domain.of? (type : Expr) : Option Domain :=
  type.consumeMData.constName?.bind (List.lookup · [(``Nat, .nat), (``Int, .int), (``Rat, .rat)])

instance : ToString Domain := ⟨fun | .nat => "Nat" | .int => "Int" | .rat => "Rat"⟩

inductive Operator where
  | add | sub | mul | div | mod | pow | gcd | lcm
  deriving BEq

private def operators : List (Name × Operator) := [
  (``HAdd.hAdd, .add), (``HSub.hSub, .sub), (``HMul.hMul, .mul), (``HDiv.hDiv, .div), (``HMod.hMod, .mod), (``HPow.hPow, .pow)]

inductive View where
  | literal (value : Nat)
  | binary (operator : Operator) (domain : Domain) (left right : Expr)
  | negation (inner : Expr)
  | cast (source target : Domain) (inner : Expr)
  | other

def view (term : Expr) : View := Option.getD (dflt := .other) do
  let term := term.consumeMData
  if let some value := term.rawNatLit? then return .literal value
  match term.getAppFnArgs with
  | (``OfNat.ofNat, #[type, value, _]) => Domain.of? type *> (View.literal <$> value.rawNatLit?)
  | (``Nat.succ, #[a]) => return .binary .add .nat a (mkNatLit 1)
  | (``Nat.gcd, #[a, b]) => return .binary .gcd .nat a b
  | (``Nat.lcm, #[a, b]) => return .binary .lcm .nat a b
  | (``Neg.neg, #[type, _, a]) => Domain.of? type *> some (.negation a)
  | (``Nat.cast, #[type, _, a]) => return .cast .nat (← Domain.of? type) a
  | (``Int.cast, #[type, _, a]) => return .cast .int (← Domain.of? type) a
  | (name, #[type, _, _, _, a, b]) => return .binary (← operators.lookup name) (← Domain.of? type) a b
  | _ => none

inductive Relation where
  | eq | le | lt | dvd
  deriving BEq

structure Comparison where
  relation : Relation
  domain : Domain
  left : Expr
  right : Expr

def comparison? (proposition : Expr) : Option Comparison :=
  let make relation type left right := (Domain.of? type).map ({ relation, domain := ·, left, right })
  match proposition.consumeMData.getAppFnArgs with
  | (``Eq, #[type, a, b]) => make .eq type a b
  | (``LE.le, #[type, _, a, b]) | (``GE.ge, #[type, _, b, a]) => make .le type a b
  | (``LT.lt, #[type, _, a, b]) | (``GT.gt, #[type, _, b, a]) => make .lt type a b
  | (``Dvd.dvd, #[type, _, a, b]) => make .dvd type a b
  | (``Nat.le, #[a, b]) => some { relation := .le, domain := .nat, left := a, right := b }
  | _ => none

/-- What `¬ p` or `a ≠ b` denies. -/
def denied? (proposition : Expr) : Option Expr :=
  let proposition := proposition.consumeMData
  if proposition.isAppOfArity ``Ne 3 then mkAppN (.const ``Eq proposition.getAppFn.constLevels!) proposition.getAppArgs
  else proposition.not?

private def maxBits := 20000

private def Operator.apply (operator : Operator) (domain : Domain) (a b : Rat) : Option Rat :=
  match operator with
  | .add => some (a + b)
  | .sub => some (if domain == .nat && a < b then 0 else a - b)
  | .mul => some (a * b)
  | .div => some (if domain == .rat then a / b else (a.num / b.num : Int))
  | .mod => some (a.num % b.num : Int)
  | .gcd => some (a.num.gcd b.num : Nat)
  | .lcm => some (a.num.lcm b.num : Nat)
  | .pow => if (a.num.natAbs * a.den + 1).log2 * b.num.natAbs > maxBits then none else some (a ^ b.num)

/-- `known` gives the values of variables and of calls. -/
partial def value? (known : Expr → Option Rat) (term : Expr) : Option Rat :=
  match view term with
  | .literal value => some value
  | .binary operator domain a b => do operator.apply domain (← value? known a) (← value? known b)
  | .negation a => (- ·) <$> value? known a
  | .cast _ _ a => value? known a
  | .other =>
    match term.consumeMData.getAppFnArgs with
    | (``Int.natAbs, #[a]) => (value? known a).map fun value => (value.num.natAbs : Nat)
    | (``Int.toNat, #[a]) => (value? known a).map fun value => (value.num.toNat : Nat)
    | _ => known term.consumeMData

def constant? (term : Expr) : Option Rat := value? (fun _ => none) term

def integer? (term : Expr) : Option Int := (constant? term).filter (·.den == 1) |>.map (·.num)

partial def holds? (known : Expr → Option Rat) (proposition : Expr) : Option Bool := do
  if let some { relation, left, right, .. } := comparison? proposition then
    let (a, b) := (← value? known left, ← value? known right)
    return match relation with | .eq => a == b | .le => a ≤ b | .lt => a < b | .dvd => b.num % a.num == 0
  if let some inner := denied? proposition then return !(← holds? known inner)
  if let some (a, b) := proposition.arrow? then return ← if ← holds? known a then holds? known b else true
  match proposition.consumeMData.getAppFnArgs with
  | (``And, #[a, b]) => if ← holds? known a then holds? known b else false
  | (``Or, #[a, b]) => if ← holds? known a then true else holds? known b
  | (``Iff, #[a, b]) => return (← holds? known a) == (← holds? known b)
  | (``False, #[]) => false
  | _ => none

def assigning (terms : Array Expr) (values : Array Int) (term : Expr) : Option Rat :=
  (terms.idxOf? term).bind (values[·]?) |>.map fun value : Int => value

/-- A number as an argument. -/
def numeral (value : Rat) : String :=
  if value.den == 1 && 0 ≤ value then toString value.num
  else if value.den == 1 then s!"({value.num})" else s!"({value.num} / {value.den})"

def lines (parts : Array String) : String := "\n".intercalate parts.toList

def joined (separator : String) (parts : Array String) : String := separator.intercalate parts.toList

/-- `claim := by`, with the tactics under it. -/
def provedBy (claim : String) (tactics : Array String) : String :=
  match (lines tactics).splitOn "\n" with
  | [only] => s!"{claim} := by {only}"
  | all => "\n  ".intercalate (s!"{claim} := by" :: all)

end Swarm.Arithmetic
