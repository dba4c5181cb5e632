inductive Coin | heads | tails
example : (match Coin.heads with | .heads => False | .tails => True) := sorry
