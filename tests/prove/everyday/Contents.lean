inductive Shelf where
  | bare
  | slot (before : Shelf) (size : Nat) (after : Shelf)
inductive Pile (α : Type) where
  | empty
  | top (x : α) (rest : Pile α)
def Shelf.stow (s : Nat) : Shelf → Shelf
  | .bare => .slot .bare s .bare
  | .slot l k r => if s < k then .slot (l.stow s) k r else .slot l k (r.stow s)
def Shelf.onto : Shelf → Pile Nat → Pile Nat
  | .bare, p => p
  | .slot l k r, p => l.onto (.top k (r.onto p))
def stowAll : Pile Nat → Shelf
  | .empty => .bare
  | .top x p => (stowAll p).stow x
def grows : Pile Nat → Bool
  | .top x (.top y p) => x ≤ y && grows (.top y p)
  | _ => true
theorem grows_stowAll (p : Pile Nat) : grows ((stowAll p).onto .empty) := sorry
