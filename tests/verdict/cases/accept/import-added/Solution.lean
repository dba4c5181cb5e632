-- A solution may import more.
import Std.Data.HashMap
theorem comm.{v} {α : Sort v} (a b : α) : a = b → b = a := Eq.symm
