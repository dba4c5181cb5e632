/-! Polynomials as lists of coefficients, the constant first. -/

def value (x : Int) : List Int → Int
  | [] => 0
  | a :: p => a + x * value x p

def scale (c : Int) : List Int → List Int
  | [] => []
  | a :: p => c * a :: scale c p

def plus : List Int → List Int → List Int
  | [], q => q
  | p, [] => p
  | a :: p, b :: q => (a + b) :: plus p q

theorem value_constant (x a : Int) : value x [a] = a := by sorry

theorem scale_one (p : List Int) : scale 1 p = p := by sorry

theorem value_one (p : List Int) : value 1 p = p.sum := by sorry

theorem plus_nil (p : List Int) : plus p [] = p := by sorry

theorem scale_scale (c d : Int) (p : List Int) : scale c (scale d p) = scale (c * d) p := by sorry

theorem value_scale (x c : Int) (p : List Int) : value x (scale c p) = c * value x p := by sorry

theorem length_plus (p q : List Int) : (plus p q).length = max p.length q.length := by sorry

theorem value_plus (x : Int) (p q : List Int) : value x (plus p q) = value x p + value x q := by sorry
