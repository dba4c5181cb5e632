-- Rejected with: `trivially` rests on a `sorry` in another
def answer : Nat := sorry
theorem trivially : answer = answer := rfl
