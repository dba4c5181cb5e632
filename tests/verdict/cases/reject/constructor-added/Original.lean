inductive Good : Nat → Prop
  | zero : Good 0
theorem good : Good 1 := sorry
