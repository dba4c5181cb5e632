-- Examples have no names, so they are matched by their statements.
def double : Nat → Nat | 0 => 0 | n + 1 => double n + 2
example : True := trivial
example (n : Nat) : double n = 2 * n := by induction n <;> simp [double, *]; omega
example (n : Nat) : double n = 2 * n := by fun_induction double <;> omega
namespace Inner
open Nat in
example (o : Option Int) : (match o with | none => 0 | some _ => 0) = 0 := by cases o <;> rfl
private example : Fin 2 := ⟨1, by omega⟩
end Inner
#guard_msgs (drop warning) in
example : double 1 = 2 := by simp [double]
