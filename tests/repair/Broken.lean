def rev : List α → List α
  | [] => []
  | x :: xs => rev xs ++ [x]

theorem renamed (xs ys : List α) : rev (xs ++ ys) = rev ys ++ rev xs := by
  induction xs with
  | nil => simp [rev] -- base
  | cons x xs ih =>
    simp only [List.cons_append, rev]
    rw [ih, List.old_append_assoc]

theorem closes (a b : Nat) : a + b + 0 = a + b := by
  simp
  rfl

theorem stops (a b : Nat) (h : a < b) : a + 0 < b + 1 := by
  simp only [Nat.add_zero]

theorem caseName (n : Nat) : 0 + n = n := by
  induction n with
  | zero => rfl
  | suc n ih => rw [Nat.add_succ, ih]

theorem tagged (p q : Prop) (hp : p) (hq : q) : p ∧ q := by
  constructor
  case fst => exact hp
  case right => exact hq

theorem missing (n : Nat) : n - n = 0 := by
  cases n with
  | zero => rfl

theorem term (a b : Nat) : a + b = b + a ∧ a ≤ a :=
  ⟨Nat.old_comm a b, Nat.le_refl a⟩

def halve (n : Nat) : Nat := if h : n = 0 then 0 else halve (n / 2) + 1
termination_by n
decreasing_by exact Nat.old_div_lt h

theorem unknown (a b : Nat) (h : a ≤ b) : a < b + 1 ∧ a ≤ b := by
  constructor
  · linarith [h,
      h]
  · exact h

theorem usesUnknown (a : Nat) : a < a + 1 := (unknown a a (Nat.le_refl a)).1

theorem garbage (a : Nat) : a + 0 = a := by
  simp only with foo
  done

theorem deadEnd (p q : Prop) (hq : q) (n : Nat) : n ≤ n + 1 ∧ (n < n ∨ q) := by
  refine ⟨Nat.le_succ n, ?_⟩
  left
  exact old_lemma

theorem simpArg (xs : List Nat) : rev (0 :: xs) = rev xs ++ [0] := by
  simp [old_simp_lemma, rev]

theorem wrong (n : Nat) : n + 1 = n := by
  exact  old_lemma n   -- kept

theorem badStatement (n : Nat) : Nat.foo n = n := rfl

def data (n : Nat) : Nat := by
  exact Nat.old n

theorem arms : ∀ n : Nat, n ≤ 2 * n
  | 0 => Nat.le_refl 0
  | n + 1 => old_lemma n

theorem steps (a b : Nat) : a + b + 0 = b + a :=
  calc a + b + 0 = a + b := rfl
    _ = b + a := by rw [old_comm]

theorem hole (n : Nat) : n ≤ n + 2 := sorry

theorem needless (b : Bool) : (b || !b) = true := by
  cases b with
  | true => rfl
  | false => rfl
  | unknown => rfl

theorem stalled (a b : Nat) (h : a = b) : b = a := by
  simp only []
  exact h.symm

theorem bullet (a : Nat) : a ≤ a + 1 ∧ a < a + 2 := by
  have kept : a ≤ a + 1 := Nat.le_succ a
  refine ⟨kept, ?_⟩
  · exact absurd (old_lemma a) (Nat.lt_irrefl a)

theorem inner (a : Nat) : a < a + 2 := by
  have step : a < a + 1 := by old_tactic
  exact Nat.lt_succ_of_lt step

def first (xs : Array Nat) (h : 1 < xs.size) : Nat := xs[0]'(Nat.old_lt h)

def deleted (n : Nat) : Nat := by
  exact n
  exact 1

theorem inStatement (xs : Array Nat) (h : 1 < xs.size) : xs[0]'(by old) = xs[0] := rfl

structure Even where
  value : Nat
  even : value % 2 = 0

def two : Even where
  value := 2
  even := by old_decide

mutual
theorem left (n : Nat) : n ≤ n := Nat.le_refl n
theorem right (n : Nat) : n < n + 1 := Nat.old n
end

example (a : Nat) : a + 0 = a := by first | old₁ | rfl

theorem circular (n : Nat) : n < n + 3 := circular n

theorem recursive : ∀ xs : List Nat, (rev xs).length = xs.length
  | [] => rfl
  | x :: xs => by simp only [rev, List.old_length, recursive xs]; rfl

theorem moved (a b c : Nat) : Nat.gcd (Nat.gcd a b) c = Nat.gcd (Nat.gcd b c) a := by
  rw [Nat.gcd_assoc_left, Nat.gcd_comm]
