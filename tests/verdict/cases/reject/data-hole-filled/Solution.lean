-- Rejected with: a `sorry` that stands for data
def answer : Nat := 2 ^ 100 % 7
theorem answer_right : answer = 2 ^ 100 % 7 := rfl
