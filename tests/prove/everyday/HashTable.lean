import Std.Data.HashMap
def tally (xs : List Nat) : Std.HashMap Nat Nat := xs.foldl (fun m x => m.insert x (m.getD x 0 + 1)) {}
theorem getD_tally (xs : List Nat) (k : Nat) : (tally xs).getD k 0 = xs.count k := sorry
