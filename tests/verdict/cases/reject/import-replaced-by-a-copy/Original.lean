import Std.Data.HashMap
theorem none (map : Std.HashMap Nat Nat) : False := sorry
