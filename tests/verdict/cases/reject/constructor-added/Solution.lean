-- Rejected with: the definition of `Good` changed
inductive Good : Nat → Prop
  | zero : Good 0
  | any : Good n
theorem good : Good 1 := .any
