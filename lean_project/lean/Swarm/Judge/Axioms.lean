import Swarm.Judge.Graph
import Swarm.Judge.Summary

/-! Our own walk of the terms. Lean's `#print axioms` trusts tables that a file can write. -/

namespace Swarm.Judge
open Lean

structure Foundations where
  /-- For each declaration asked about, the axioms beneath its statement and value. -/
  axioms : Std.HashMap Name (Array Name)
  /-- Those with a `sorry` in themselves, not only in another declaration that they use. -/
  admitted : Std.HashSet Name

def foundations (env : Kernel.Environment) (names : Array Name) (declarations : Std.HashSet Name) : Foundations := Id.run do
  let isOwn := env.constants.map₂.contains
  let users := explore names fun name =>
    (env.find? name).elim #[] fun info =>
      let constant := Constant.ofInfo info
      if isOwn name then constant.uses ++ companions constant else constant.uses
  let mut axioms : Std.HashMap Name (Array Name) := names.foldl (·.insert · #[]) {}
  for name in users.keysArray.filter (env.find? · matches some (.axiomInfo _)) |>.qsort Name.lt do
    for (user, _) in users.affected #[name] do
      axioms := axioms.modify user (·.push name)
  return { axioms, admitted := .ofArray (users.getD ``sorryAx #[] |>.filterMap (owner? declarations)) }

def isStandard (name : Name) : Bool :=
  [``propext, ``Classical.choice, ``Quot.sound].contains name

/-- Whether the constant comes from a module outside Lean's core that `imports` brings in. -/
def isFromLibrary (imported : Environment) (imports : Array Name) (name : Name) : Bool :=
  -- Modules are numbered as they load, and the original's imports load first.
  let last := imports.filterMap imported.getModuleIdx? |>.foldl (max · ·.toNat) 0
  (imported.getModuleIdxFor? name).any fun index =>
    index.toNat ≤ last && ![`Init, `Std, `Lean, `Lake].contains imported.header.modules[index.toNat]!.module.getRoot

end Swarm.Judge
