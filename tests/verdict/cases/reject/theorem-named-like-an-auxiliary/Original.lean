theorem proof_1 : False := sorry
