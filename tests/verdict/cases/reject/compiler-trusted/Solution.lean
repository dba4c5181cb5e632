-- Rejected with: rests on the axiom `Lean.trustCompiler`
theorem fine : True := Lean.trustCompiler
