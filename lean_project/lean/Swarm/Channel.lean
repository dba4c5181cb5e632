import Lean.Data.Json
import Std.Sync.Mutex

/-!
JSON lines to and from the Python side, on a socket of their own. Standard input is empty and standard
output goes to a log, so elaborated code that reads or prints cannot touch the conversation.
-/

namespace Swarm
open Lean

@[extern "swarm_channel_claim"] private opaque claimSocket : Unit → BaseIO Bool
@[extern "swarm_channel_read"] private opaque readSocket : Unit → BaseIO ByteArray
@[extern "swarm_channel_write"] private opaque writeSocket : @& ByteArray → BaseIO Bool

structure Channel where
  private mk ::
  /-- The last chunk read, and how much of it has been handed out. -/
  private unread : IO.Ref (ByteArray × Nat)
  private sending : Std.Mutex Unit

def Channel.open : IO Channel := do
  unless ← claimSocket () do
    throw <| IO.userError "this program is started by `swarm`, not by hand"
  return ⟨← IO.mkRef (.empty, 0), ← Std.Mutex.new ()⟩

private partial def Channel.readLine (channel : Channel) (line : ByteArray := .empty) : IO (Option ByteArray) := do
  let (chunk, start) ← channel.unread.get
  if let some stop := chunk.findIdx? (· == '\n'.toUInt8) start then
    channel.unread.set (chunk, stop + 1)
    return line ++ chunk.extract start stop
  let next ← readSocket ()
  if next.isEmpty then return none
  channel.unread.set (next, 0)
  channel.readLine (line ++ chunk.extract start chunk.size)

/-- The next message, or `none` once the other side has closed. Call it from one thread only. -/
def Channel.receive (channel : Channel) : IO (Option Json) := do
  let some line ← channel.readLine | return none
  let some text := String.fromUTF8? line | throw <| IO.userError "a request is not UTF-8"
  IO.ofExcept (Json.parse text)

/-- Safe to call from any number of threads. -/
def Channel.send (channel : Channel) (message : Json) : IO Unit := do
  let line := (message.compress.push '\n').toUTF8
  unless ← channel.sending.atomically (writeSocket line) do
    throw <| IO.userError "the channel is closed"

end Swarm
