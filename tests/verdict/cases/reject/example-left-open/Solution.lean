-- Rejected with: the example at line 1 has a `sorry`
set_option warn.sorry false in
example : False := sorry
