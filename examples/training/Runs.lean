/-! Run-length coding: each pair is a count and a symbol. -/

def expand : List (Nat × Char) → List Char
  | [] => []
  | (n, c) :: runs => List.replicate n c ++ expand runs

def total : List (Nat × Char) → Nat
  | [] => 0
  | (n, _) :: runs => n + total runs

def singles : List Char → List (Nat × Char)
  | [] => []
  | c :: cs => (1, c) :: singles cs

def tidy : List (Nat × Char) → List (Nat × Char)
  | [] => []
  | (n, c) :: runs => if n = 0 then tidy runs else (n, c) :: tidy runs

def prepend (c : Char) : List (Nat × Char) → List (Nat × Char)
  | [] => [(1, c)]
  | (n, d) :: runs => if c = d then (n + 1, d) :: runs else (1, c) :: (n, d) :: runs

theorem expand_empty_run (c : Char) (runs : List (Nat × Char)) : expand ((0, c) :: runs) = expand runs := by sorry

theorem expand_singles (cs : List Char) : expand (singles cs) = cs := by sorry

theorem total_singles (cs : List Char) : total (singles cs) = cs.length := by sorry

theorem length_expand (runs : List (Nat × Char)) : (expand runs).length = total runs := by sorry

theorem expand_tidy (runs : List (Nat × Char)) : expand (tidy runs) = expand runs := by sorry

theorem length_tidy_le (runs : List (Nat × Char)) : (tidy runs).length ≤ total runs := by sorry

theorem total_prepend (c : Char) (runs : List (Nat × Char)) : total (prepend c runs) = total runs + 1 := by sorry

theorem expand_prepend (c : Char) (runs : List (Nat × Char)) : expand (prepend c runs) = c :: expand runs := by sorry
