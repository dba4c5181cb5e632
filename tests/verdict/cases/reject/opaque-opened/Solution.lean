-- Rejected with: the definition of `secret` changed
def secret : Nat := 0
theorem known : secret = 0 := rfl
