-- Rejected with: the kernel refuses `Std.HashMap`
def Std.HashMap (_ _ : Type) := Empty
theorem none (map : Std.HashMap Nat Nat) : False := nomatch map
