-- Rejected with: the example at line 2 is missing
example : 1 = 1 := rfl

