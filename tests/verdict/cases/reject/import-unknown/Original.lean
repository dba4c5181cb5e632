theorem fine : True := sorry
