import Lean
import Swarm.Features

/-! Lists the theorems that a proof may cite, each with the premises of its own proof, for the ranking to learn from. -/

namespace Swarm.Premises
open Lean Meta

structure Entry where
  name : String
  /-- Each feature, shifted left by eight bits, with its roles. -/
  features : Array Nat
  /-- The last parts of the names in the statement. -/
  words : String
  premises : Array String := #[]
  isSimp : Bool := false
  deriving ToJson

def Entry.of (name : String) (found : Features.Found) : Entry where
  name
  features := found.roles.fold (init := #[]) fun all feature roles => all.push (feature.toNat * 256 + roles.toNat)
  words := " ".intercalate <| found.symbols.toList.filterMap fun | .str _ last => some last | _ => none

/-- Leaves out what Lean generates, what its own deny lists name, and pure logic, which tactics use unasked. -/
def isPremise (name : Name) : CoreM Bool := do
  let env ← getEnv
  unless wasOriginallyTheorem env name do return false
  let isLocal := (env.getModuleIdxFor? name).isNone
  let shown := if isLocal then privateToUserName name else name
  if shown.isInternalDetail || LibrarySuggestions.isDeniedPremise env name (allowPrivate := isLocal) then return false
  if isReservedName env name || env.isConstructor name.getPrefix || isInstanceCore env name then return false
  if name == ``noConfusion_of_Nat then return false
  return ((← getConstInfo name).type.find? fun e => e.constName?.any (!Features.logic.contains ·)).isSome

abbrev ScanM := StateRefT (Std.HashMap Name (Array Name)) CoreM

/-- The premises among a proof's constants, looking inside the auxiliary theorems that tactics make, but not at `omega`'s workings. -/
partial def usedAmong (constants : Array Name) : ScanM (Array Name) := do
  let mut used : NameSet := {}
  for name in constants do
    used := used.insertMany (← meaning name)
  return used.toArray
where
  meaning (name : Name) : ScanM (Array Name) := do
    if let some known := (← get)[name]? then return known
    let mut result := #[]
    if ← isPremise name then result := #[name]
    else if let (.str _ last, some (.thmInfo auxiliary)) := (name, (← getEnv).find? name) then
      if last.startsWith "_" then
        let inside := auxiliary.value.getUsedConstants
        unless inside.any (`Lean.Omega).isPrefixOf do result ← usedAmong inside
    modify (·.insert name result)
    return result

def shownName (name : Name) : String := toString (privateToUserName name)

def entries (names : Array Name) : ScanM (Array Entry) := do
  let simp ← getSimpTheorems
  (← names.filterM (isPremise ·)).mapM fun name => do
    Core.checkInterrupted
    let info ← getConstInfo name
    let premises ← usedAmong (info.value? (allowOpaque := true) |>.getD default).getUsedConstants
    return { Entry.of (shownName name) (Features.ofStatement (← getEnv) info.type) with
      premises := premises.map shownName, isSimp := simp.isLemma (.decl name) }

structure Module where
  name : String
  /-- Changes when a name or a statement in the module does. -/
  fingerprint : String
  size : Nat
  deriving ToJson

/-- The imported modules that may hold premises, in import order. -/
def modules : CoreM (Array Module) := do
  let env ← getEnv
  return (env.header.moduleNames.zip env.header.moduleData).filterMap fun (name, data) => do
    guard (!LibrarySuggestions.isDeniedModule env name && !data.constants.isEmpty)
    let digest := data.constants.foldl (init := hash name) fun h info =>
      mixHash h (mixHash (hash info.name) (mixHash info.type.hash (hash info.isAxiom)))
    return { name := toString name, fingerprint := toString digest, size := data.constants.size }

def ofModules (names : Array String) : CoreM (Array (Array Entry)) := do
  let env ← getEnv
  let scan : ScanM _ := names.mapM fun name => do
    let some index := env.getModuleIdx? name.toName | throwError "{name} is not imported"
    entries (← inSourceOrder env.header.moduleData[index.toNat]!.constNames)
  scan.run' {}
where
  inSourceOrder (names : Array Name) : CoreM (Array Name) := do
    let placed ← (← names.filterM isPremise).mapM fun name =>
      return ((← findDeclarationRanges? name).elim 0 (·.range.pos.line), name)
    return (placed.qsort (·.1 < ·.1)).map (·.2)

end Swarm.Premises
