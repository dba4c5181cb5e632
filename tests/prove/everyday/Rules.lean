inductive Ev : Nat → Prop where
  | zero : Ev 0
  | two : Ev n → Ev (n + 2)
theorem ev_iff (n : Nat) : Ev n ↔ n % 2 = 0 := sorry

inductive Job where
  | tick | repeat (go : Nat → Bool) (body : Job)
inductive Runs : Job → Nat → Nat → Prop where
  | tick : Runs .tick s (s + 1)
  | stop : go s = false → Runs (.repeat go body) s s
  | more : go s = true → Runs body s t → Runs (.repeat go body) t u → Runs (.repeat go body) s u
theorem stopped (h : Runs (.repeat go body) s t) : go t = false := sorry
