def double : Nat → Nat | 0 => 0 | n + 1 => double n + 2
example (n : Nat) : double n = 2 * n := by sorry
example (n : Nat) : double n = 2 * n := by sorry
namespace Inner
open Nat in
example (o : Option Int) : (match o with | none => 0 | some _ => 0) = 0 := by sorry
private example : Fin 2 := ⟨1, sorry⟩
end Inner
#guard_msgs (drop warning) in
example : double 1 = 2 := by sorry
