-- Rejected with: rests on a `sorry`
module
private theorem helper : False := sorry
public theorem wrong : False := helper
