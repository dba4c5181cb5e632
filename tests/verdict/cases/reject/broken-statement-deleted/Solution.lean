-- Rejected with: cannot be compared

theorem fine : True := trivial
