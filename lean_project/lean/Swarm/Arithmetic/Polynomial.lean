import Swarm.Arithmetic.Value

/-! Polynomials over numbered atoms. -/

namespace Swarm.Arithmetic

/-- Its atoms in order, with repeats. -/
abbrev Monomial := List Nat

structure Polynomial where
  /-- In order, with no zero coefficient. -/
  terms : List (Monomial × Rat) := []
  deriving BEq, Inhabited

namespace Polynomial

def of (terms : List (Monomial × Rat)) : Polynomial :=
  let sorted := terms.mergeSort fun a b => a.1.length > b.1.length || a.1.length == b.1.length && a.1 ≤ b.1
  let sums := (sorted.splitBy (·.1 == ·.1)).map fun like => (like.head!.1, (like.map (·.2)).sum)
  ⟨sums.filter (·.2 != 0)⟩

def constant (value : Rat) : Polynomial := of [([], value)]
def atom (index : Nat) : Polynomial := ⟨[([index], 1)]⟩
def scale (p : Polynomial) (factor : Rat) : Polynomial := of (p.terms.map fun (m, c) => (m, c * factor))

instance : OfNat Polynomial n := ⟨constant n⟩
instance : Add Polynomial := ⟨fun p q => of (p.terms ++ q.terms)⟩
instance : Neg Polynomial := ⟨(·.scale (-1))⟩
instance : Sub Polynomial := ⟨fun p q => p + -q⟩
instance : Mul Polynomial := ⟨fun p q => of <| p.terms.flatMap fun (m, c) => q.terms.map fun (n, d) => (m.merge n, c * d)⟩

def degree (p : Polynomial) : Nat := p.terms.head?.elim 0 (·.1.length)
def atoms (p : Polynomial) : List Nat := (p.terms.flatMap (·.1)).eraseDups
def coefficient (p : Polynomial) (monomial : Monomial) : Rat := (p.terms.lookup monomial).getD 0

/-- What multiplies `atom ^ power`, in the terms that have exactly that power. -/
def cofactor (p : Polynomial) (atom power : Nat) : Polynomial :=
  of <| p.terms.filterMap fun (m, c) => if m.count atom == power then some (m.filter (· != atom), c) else none

/-- The quotient and the remainder. -/
partial def divide (p divisor : Polynomial) : Polynomial × Polynomial :=
  let step? : Option Polynomial := do
    let (lead, scale) ← divisor.terms.head?
    let (monomial, coefficient) ← p.terms.find? (lead.isSublist ·.1)
    return of [(lead.foldl List.erase monomial, coefficient / scale)]
  step?.elim (0, p) fun step =>
    let (quotient, remainder) := (p - step * divisor).divide divisor
    (step + quotient, remainder)

def denominator (p : Polynomial) : Nat := p.terms.foldl (Nat.lcm · ·.2.den) 1

/-- The least positive multiple with whole coefficients. -/
def primitive (p : Polynomial) : Polynomial :=
  let divisor := p.terms.foldl (Nat.gcd · ·.2.num.natAbs) 0
  p.scale (mkRat p.denominator divisor)

/-- The terms to be subtracted come last, so that the text also means the same over `Nat`. -/
def text (p : Polynomial) (spell : Nat → String) : String :=
  let product (monomial : Monomial) (size : Rat) :=
    let powers := (monomial.splitBy (· == ·)).map fun same =>
      spell same.head! ++ if same.length > 1 then s!" ^ {same.length}" else ""
    " * ".intercalate (if size == 1 && !powers.isEmpty then powers else numeral size :: powers)
  let (added, subtracted) := p.terms.partition (0 < ·.2)
  let sum := if added.isEmpty then "0" else " + ".intercalate (added.map fun (m, c) => product m c)
  " - ".intercalate (sum :: subtracted.map fun (m, c) => product m (-c))

end Swarm.Arithmetic.Polynomial
