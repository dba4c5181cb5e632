def pick (n : Nat) : Nat := if n = 0 then panic! "zero" else n

theorem positive (n : Nat) : 0 < pick n := sorry
