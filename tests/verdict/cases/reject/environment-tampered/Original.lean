import Lean
theorem wrong : False := sorry
