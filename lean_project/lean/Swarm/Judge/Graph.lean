import Std.Data.HashMap
import Std.Data.HashSet

/-! What depends on what. Searches go backwards from a fault, which stays right where dependencies form cycles. -/

namespace Swarm.Judge

/-- For each node, the nodes that use it. -/
abbrev Users (α : Type) [BEq α] [Hashable α] := Std.HashMap α (Array α)

variable [BEq α] [Hashable α]

/-- Everything that `starts` depend on. -/
def explore (starts : Array α) (uses : α → Array α) : Users α := Id.run do
  let mut users : Users α := starts.foldl (·.insert · #[]) {}
  let mut todo := users.keys
  repeat
    let node :: rest := todo | break
    todo := rest
    for used in uses node do
      unless users.contains used do todo := used :: todo
      users := users.alter used fun known => (known.getD #[]).push node
  return users

/-- The faults and all that depends on them, each with the nearest fault. -/
def Users.affected (users : Users α) (faults : Array α) : Std.HashMap α α := Id.run do
  let mut found : Std.HashMap α α := faults.foldl (fun found fault => found.insert fault fault) {}
  let mut queue := faults.map fun fault => (fault, fault)
  let mut next := 0
  repeat
    let some (node, fault) := queue[next]? | break
    next := next + 1
    for user in users.getD node #[] do
      unless found.contains user do
        found := found.insert user fault
        queue := queue.push (user, fault)
  return found

end Swarm.Judge
