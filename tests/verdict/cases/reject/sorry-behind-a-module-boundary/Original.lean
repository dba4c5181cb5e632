module
public theorem wrong : False := sorry
