structure Positive where
  value : Nat
  positive : 0 < value := by omega
  small : 1 < 2 := sorry

def one : Positive := { value := 1, positive := sorry }
def first (a : Array Nat) (h : 2 < a.size) : Nat := a[0]'(by sorry) + a[1]'(by omega)
def clamp (n : Nat) : Fin 10 :=
  have small : n % 10 < 10 := sorry
  ⟨n % 10, small⟩
instance : Inhabited Positive := ⟨⟨2, sorry, by omega⟩⟩
opaque hidden : Fin 3 := ⟨1, sorry⟩
partial def spin (n : Nat) : Fin 2 := if n = 7 then ⟨0, sorry⟩ else spin (n + 1)
unsafe def coerce (n : Nat) : Fin 2 × Int := (⟨0, sorry⟩, unsafeCast n)
theorem in_statement : (⟨0, sorry⟩ : Fin 2).val = 0 := rfl
theorem spin_self : spin 1 = spin 1 := sorry
