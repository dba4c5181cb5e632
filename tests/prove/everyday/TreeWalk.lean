inductive Tree where
  | leaf | node (l : Tree) (v : Nat) (r : Tree)
def Tree.walk : Tree → List Nat → List Nat
  | .leaf, acc => acc
  | .node l v r, acc => l.walk (v :: r.walk acc)
def Tree.push (x : Nat) : Tree → Tree
  | .leaf => .node .leaf x .leaf
  | .node l v r => .node (r.push v) x l
theorem length_walk_push (x : Nat) (t : Tree) : ((t.push x).walk []).length = (t.walk []).length + 1 := sorry
