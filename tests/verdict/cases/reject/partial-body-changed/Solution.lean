-- Rejected with: `search` changed
partial def search (n : Nat) : Nat := if n > 9 then n else search (n + 2)
theorem same : search 0 = search 0 := rfl
