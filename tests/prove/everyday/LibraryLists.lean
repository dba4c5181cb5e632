theorem sorted (xs : List Int) : (xs.mergeSort (· ≤ ·)).Pairwise (· ≤ ·) := sorry
theorem distinct (xs ys : List Int) : (xs ++ ys).eraseDups.Nodup := sorry
theorem spread (x : Int) (xs : List Int) : ∀ a ∈ xs, ∀ b ∈ xs, a - b ≤ xs.foldl max x - xs.foldl min x := sorry
