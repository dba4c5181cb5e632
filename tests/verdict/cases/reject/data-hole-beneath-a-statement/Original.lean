def answer : Nat := sorry
theorem trivially : answer = answer := sorry
