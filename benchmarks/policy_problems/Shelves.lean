/-! Search trees of page counts. -/

inductive Shelf where
  | bare
  | book (thin : Shelf) (pages : Nat) (thick : Shelf)

namespace Shelf

def books : Shelf → Nat
  | bare => 0
  | book l _ r => l.books + 1 + r.books

def height : Shelf → Nat
  | bare => 0
  | book l _ r => max l.height r.height + 1

def put (p : Nat) : Shelf → Shelf
  | bare => book bare p bare
  | book l q r => if p < q then book (l.put p) q r else book l q (r.put p)

def row : Shelf → List Nat
  | bare => []
  | book l p r => l.row ++ p :: r.row

def has (p : Nat) : Shelf → Bool
  | bare => false
  | book l q r => p == q || if p < q then l.has p else r.has p

theorem row_single (p : Nat) : (bare.put p).row = [p] := by sorry

theorem put_ne_bare (p : Nat) (s : Shelf) : s.put p ≠ bare := by sorry

theorem length_row (s : Shelf) : s.row.length = s.books := by sorry

theorem height_le_books (s : Shelf) : s.height ≤ s.books := by sorry

theorem books_put (p : Nat) (s : Shelf) : (s.put p).books = s.books + 1 := by sorry

theorem height_put (p : Nat) (s : Shelf) : (s.put p).height ≤ s.height + 1 := by sorry

theorem has_put (p : Nat) (s : Shelf) : (s.put p).has p = true := by sorry

theorem mem_row_put (p q : Nat) (s : Shelf) : q ∈ (s.put p).row ↔ q = p ∨ q ∈ s.row := by sorry

theorem mem_of_has (p : Nat) (s : Shelf) (h : s.has p = true) : p ∈ s.row := by sorry

theorem sum_row_put (p : Nat) (s : Shelf) : (s.put p).row.sum = s.row.sum + p := by sorry

end Shelf
