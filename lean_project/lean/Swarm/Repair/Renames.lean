import Lean

/-! Guesses what a theorem that is gone is called now. -/

namespace Swarm.Repair
open Lean

private def mostGuesses := 8

private def wordsOf (last : String) : List String := last.toLower.splitOn "_"

/-- Theorems that share most words of the name, the closest first. A shared namespace counts for a little. -/
def similarTheorems (env : Environment) (currNamespace name : Name) : List Name := Id.run do
  let .str space last := name | return []
  let wanted := wordsOf last
  let (first, final) := ((last.splitOn "_").head!, (last.splitOn "_").getLast!)
  let scored := env.constants.fold (init := (#[] : Array (Nat × Name))) fun scored (other : Name) (info : ConstantInfo) => Id.run do
    let (Name.str otherSpace otherLast, ConstantInfo.thmInfo _) := (other, info) | return scored
    unless (otherLast.startsWith first || otherLast.endsWith final) && !other.isInternal do return scored
    let words := wordsOf otherLast
    let missed := (wanted.foldl List.erase words).length + (words.foldl List.erase wanted).length
    if 2 * missed > max wanted.length words.length then return scored
    let isNear := otherSpace == space || otherSpace == currNamespace ++ space
    return scored.push (4 * missed + (if isNear then 0 else 5) + (if otherLast.startsWith first then 0 else 1), other)
  let ranked := scored.qsort fun a b => a.1 < b.1 || (a.1 == b.1 && Name.lt a.2 b.2)
  return (ranked.toList.take mostGuesses).map (·.2)

end Swarm.Repair
