theorem wrong : False := sorry
