example : False := sorry
