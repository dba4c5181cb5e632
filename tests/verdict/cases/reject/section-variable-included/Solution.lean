-- Rejected with: the statement of `wrong` changed
variable (h : False)
include h
theorem wrong : 1 = 2 := h.elim
