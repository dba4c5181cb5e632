/-! Walks on a grid. -/

inductive Heading where
  | north
  | east
  | south
  | west

def Heading.left : Heading → Heading
  | .north => .west
  | .west => .south
  | .south => .east
  | .east => .north

def Heading.dx : Heading → Int
  | .east => 1
  | .west => -1
  | _ => 0

def Heading.dy : Heading → Int
  | .north => 1
  | .south => -1
  | _ => 0

def across : List Heading → Int
  | [] => 0
  | h :: hs => h.dx + across hs

def upward : List Heading → Int
  | [] => 0
  | h :: hs => h.dy + upward hs

def turned : List Heading → List Heading
  | [] => []
  | h :: hs => h.left :: turned hs

theorem square_closes : across [.north, .east, .south, .west] = 0 := by sorry

theorem left_four (h : Heading) : h.left.left.left.left = h := by sorry

theorem dy_left (h : Heading) : h.left.dy = h.dx := by sorry

theorem left_injective (g h : Heading) (e : g.left = h.left) : g = h := by sorry

theorem length_turned (hs : List Heading) : (turned hs).length = hs.length := by sorry

theorem across_append (a b : List Heading) : across (a ++ b) = across a + across b := by sorry

theorem turned_append (a b : List Heading) : turned (a ++ b) = turned a ++ turned b := by sorry

theorem upward_turned (hs : List Heading) : upward (turned hs) = across hs := by sorry

theorem across_le (hs : List Heading) : across hs ≤ hs.length := by sorry

theorem across_east (n : Nat) : across (List.replicate n .east) = n := by sorry
