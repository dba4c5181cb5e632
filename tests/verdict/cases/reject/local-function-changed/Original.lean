def count (xs : List Nat) : Nat :=
  let rec go : List Nat → Nat
    | [] => 0
    | _ :: xs => go xs + 1
  go xs
theorem count_one : count [1] = 0 := sorry
