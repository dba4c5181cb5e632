/-! Turning on the spot. -/

inductive Heading where
  | north
  | east
  | south
  | west

def Heading.right : Heading → Heading
  | .north => .east
  | .east => .south
  | .south => .west
  | .west => .north

def Heading.left : Heading → Heading
  | .north => .west
  | .east => .north
  | .south => .east
  | .west => .south

def Heading.degrees : Heading → Nat
  | .north => 0
  | .east => 90
  | .south => 180
  | .west => 270

theorem right_of_west : Heading.west.right = .north := by sorry

theorem left_right (h : Heading) : h.right.left = h := by sorry

theorem about_turn (h : Heading) : h.right.right = h.left.left := by sorry

theorem right_ne (h : Heading) : h.right ≠ h := by sorry

theorem degrees_lt (h : Heading) : h.degrees < 360 := by sorry

theorem degrees_right (h : Heading) : h.right.degrees = (h.degrees + 90) % 360 := by sorry

theorem right_injective (g h : Heading) (same : g.right = h.right) : g = h := by sorry

theorem degrees_injective (g h : Heading) (same : g.degrees = h.degrees) : g = h := by sorry
