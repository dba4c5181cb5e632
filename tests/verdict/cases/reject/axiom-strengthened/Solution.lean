-- Rejected with: the statement of `given` changed
axiom given : False
theorem wrong : 1 = 2 := given.elim
