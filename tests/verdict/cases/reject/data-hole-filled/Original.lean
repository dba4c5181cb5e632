def answer : Nat := sorry
theorem answer_right : answer = 2 ^ 100 % 7 := sorry
