/-! Propositional formulas. -/

inductive Formula where
  | atom (name : Nat)
  | not (p : Formula)
  | and (p q : Formula)
  | or (p q : Formula)

namespace Formula

def holds (world : Nat → Bool) : Formula → Bool
  | atom n => world n
  | not p => !p.holds world
  | and p q => p.holds world && q.holds world
  | or p q => p.holds world || q.holds world

def dual : Formula → Formula
  | atom n => atom n
  | not p => not p.dual
  | and p q => or p.dual q.dual
  | or p q => and p.dual q.dual

def atoms : Formula → Nat
  | atom _ => 1
  | not p => p.atoms
  | and p q | or p q => p.atoms + q.atoms

def push (negated : Bool) : Formula → Formula
  | atom n => if negated then not (atom n) else atom n
  | not p => p.push (!negated)
  | and p q => if negated then or (p.push true) (q.push true) else and (p.push false) (q.push false)
  | or p q => if negated then and (p.push true) (q.push true) else or (p.push false) (q.push false)

theorem holds_not_not (w : Nat → Bool) (p : Formula) : (not (not p)).holds w = p.holds w := by sorry

theorem holds_and_comm (w : Nat → Bool) (p q : Formula) : (and p q).holds w = (and q p).holds w := by sorry

theorem dual_dual (p : Formula) : p.dual.dual = p := by sorry

theorem atoms_dual (p : Formula) : p.dual.atoms = p.atoms := by sorry

theorem atoms_pos (p : Formula) : 0 < p.atoms := by sorry

theorem holds_dual (w : Nat → Bool) (p : Formula) : p.dual.holds w = !p.holds (fun n => !w n) := by sorry

theorem atoms_push (b : Bool) (p : Formula) : (p.push b).atoms = p.atoms := by sorry

theorem holds_push (w : Nat → Bool) (b : Bool) (p : Formula) : (p.push b).holds w = (b ^^ p.holds w) := by sorry

end Formula
