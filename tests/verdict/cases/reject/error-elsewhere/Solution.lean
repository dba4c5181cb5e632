-- Rejected with: the solution has an error at line 3
theorem fine : True := trivial
#check nothing
