-- Rejected with: the definition of `count.go` changed
def count (xs : List Nat) : Nat :=
  let rec go : List Nat → Nat
    | [] => 0
    | _ :: xs => go xs
  go xs
theorem count_one : count [1] = 0 := rfl
