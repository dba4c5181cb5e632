-- Rejected with: the example at line 2 changed
inductive Coin | heads | tails
example : (match Coin.heads with | .tails => False | .heads => True) := trivial
