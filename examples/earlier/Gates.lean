/-! Logic gates, and an adder made of them. -/

def nand (a b : Bool) : Bool := !(a && b)

def select (s a b : Bool) : Bool := (s && a) || (!s && b)

def carry (a b c : Bool) : Bool := (a && b) || (c && (a ^^ b))

def digit (a b c : Bool) : Bool := a ^^ b ^^ c

theorem nand_self (a : Bool) : nand a a = !a := by sorry

theorem nand_comm (a b : Bool) : nand a b = nand b a := by sorry

theorem or_of_nands (a b : Bool) : nand (nand a a) (nand b b) = (a || b) := by sorry

theorem select_true (a b : Bool) : select true a b = a := by sorry

theorem select_same (s a : Bool) : select s a a = a := by sorry

theorem carry_swap (a b c : Bool) : carry a b c = carry c b a := by sorry

theorem carry_eq_select (a b c : Bool) : carry a b c = select (a ^^ b) c a := by sorry

theorem adder (a b c : Bool) : a.toNat + b.toNat + c.toNat = 2 * (carry a b c).toNat + (digit a b c).toNat := by sorry
