-- Rejected with: rests on the axiom
theorem big : 100 < 200 := by native_decide
