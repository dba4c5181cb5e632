/-!
Threads that are kept between requests. A new one must fault in its stack and heap, which costs more than most tactics,
and Lean's own pool has only one thread a core, which a tactic that hangs would take from the others.
-/

namespace Swarm

/-- Each idle thread waits on a promise of its next job. The last to finish has the warmest memory, and goes first. -/
def Threads := IO.Ref (List (IO.Promise (IO Unit)))

def Threads.new : BaseIO Threads := IO.mkRef []

private partial def Threads.serve (idle : IO.Ref (List (IO.Promise (IO Unit)))) (job : IO Unit) : IO Unit := do
  job
  let next ← IO.Promise.new
  idle.modify (next :: ·)
  serve idle (← IO.wait next.result!)

def Threads.run (threads : Threads) (job : IO Unit) : BaseIO Unit := do
  let idle : IO.Ref _ := threads
  match ← idle.modifyGet fun waiting => (waiting.head?, waiting.tail) with
  | some thread => thread.resolve job
  | none => discard <| IO.asTask (prio := .dedicated) (serve idle job)

end Swarm
