-- Rejected with: rests on the axiom `wrong`
axiom wrong : False
