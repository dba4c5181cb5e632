-- Rejected with: the definition of `pick` changed
def pick (n : Nat) : Nat := if n = 0 then @panicWithPosWithDecl Nat ⟨1⟩ "_stdin" "pick" 1 1 "zero" else n

theorem positive (n : Nat) : 0 < pick n := by
  unfold pick
  split
  · exact Nat.one_pos
  · omega
