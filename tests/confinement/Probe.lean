import Lean.Elab.Frontend
import Swarm.Channel
open Lean Swarm

/-- Elaborates each string that it is sent, and replies with the messages. -/
unsafe def main : IO Unit := do
  let channel ← Channel.open
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let env ← importModules #[{ module := `Init }] {} (loadExts := true)
  while true do
    let some (.str text) ← channel.receive | return
    let (_, log) ← Elab.process text env {}
    channel.send <| toJson (← log.toArray.mapM (·.data.toString))
