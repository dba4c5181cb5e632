def withdraw (balance n : Nat) : Option Nat := do
  guard (n ≤ balance)
  pure (balance - n)
theorem withdrawals (a b : Nat) (ns : List Nat) (h : ns.foldlM withdraw a = some b) : b + ns.sum = a := sorry

def number : List String → StateM Nat (List (Nat × String))
  | [] => pure []
  | x :: xs => do let n ← get; set (n + 1); pure ((n, x) :: (← number xs))
theorem number_counts (xs : List String) (n : Nat) : ((number xs).run n).2 = n + xs.length := sorry
