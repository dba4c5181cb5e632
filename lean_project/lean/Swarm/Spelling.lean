import Swarm.Identity
import Swarm.Server.Names
import Swarm.Server.Guard

/-! Carries a statement or script to a file where the same definitions have other names. -/

namespace Swarm.Spelling
open Lean Meta

/-- A constant from outside Lean's core. A name that starts with a dot was written without its namespace, as in `xs.rev`. -/
structure Definition where
  name : String
  digest : String
  deriving ToJson, FromJson, BEq

def isWritten (env : Environment) (name : Name) : Bool :=
  !(privateToUserName name).isInternalDetail && !isAuxRecursor env name && !isNoConfusion env name && !isReservedName env name

private def maxBeneath := 400

/-- The constants in a statement and, within the user's own library, those that they are defined with. -/
def beneath (statement : Expr) : MetaM (Array Name) := do
  let env ← getEnv
  let mut found := statement.getUsedConstants
  for next in [0:maxBeneath] do
    let some name := found[next]? | break
    let inside := match env.find? name with
      | some (.defnInfo info) => info.value.getUsedConstants
      | some (.inductInfo info) => info.ctors.toArray
      | _ => #[]
    if isOwn env name then found := found ++ inside.filter (!found.contains ·)
  return found

/-- An identifier in a text. It is bare where Lean looks it up in a type, as in `.cons` or `case cons`. -/
private structure Word where
  range : Syntax.Range
  parts : List Name
  isBare : Bool

private partial def words (stx : Syntax) (isBare := false) : Array Word :=
  if let (.ident _ _ name _, some range) := (stx, stx.getRange?) then #[{ range, parts := name.components, isBare }]
  else
    let barePart := [(``Parser.Term.dotIdent, 1), (``Parser.Term.proj, 2), (``Parser.Tactic.caseArg, 0),
      (``Parser.Tactic.inductionAltLHS, 1)].lookup stx.getKind
    stx.getArgs.zipIdx.flatMap fun (part, index) => words part (isBare || barePart == some index)

private def parse (isScript : Bool) (text : String) : MetaM (Array Word) := do
  let parser := if isScript then Parser.Tactic.tacticSeq.fn else Parser.Command.declSig.fn
  words <$> ofExcept (Guard.parse (← getEnv) (← getOptions) parser text)

/-- The ways to cut a name in two, with the longest front first. -/
private def cuts (parts : List Name) : List (Name × List Name) :=
  (List.range parts.length).reverse.map fun last => ((parts.take (last + 1)).foldl (· ++ ·) .anonymous, parts.drop (last + 1))

private def meanings (name : Name) : MetaM (List Name) :=
  return (← resolveGlobalName name (enableLog := false)).filterMap fun (found, fields) => if fields.isEmpty then found else none

/-- How the text spells the constants that might be called something else in another file. -/
def collect (goal : MVarId) (isScript : Bool) (text : String) : MetaM (Array Definition) := do
  let env ← getEnv
  let isCarried (name : Name) := env.contains name && isWritten env name && !Identity.isCore env name
  let near := (← beneath (← closedType goal)).filter isCarried
  let mut found := #[]
  for word in ← parse isScript text do
    for (front, _) in if word.isBare then [] else cuts word.parts do
      if let some name := (← meanings front).find? isCarried then
        found := found.push ⟨toString front, ← Identity.digest name⟩
        break
    for part in word.parts.drop (if word.isBare then 0 else 1) do
      if let some name := near.find? (Identity.baseName · == Identity.baseName part) then
        found := found.push ⟨s!".{part}", ← Identity.digest name⟩
  return found

/-- The constant here with the definition's content. What the goal rests on comes first, and then a namesake. -/
def locate (near : Array Name) (wanted : Definition) : MetaM (Option Name) := do
  let env ← getEnv
  let written := (wanted.name.dropPrefix ".").copy.toName
  let among (names : Array Name) : MetaM (Option Name) :=
    let (namesakes, others) := names.partition (Identity.baseName · == Identity.baseName written)
    (namesakes ++ others).findM? fun name =>
      pure (env.contains name && !Identity.isCore env name) <&&> (· == wanted.digest) <$> Identity.digest name
  if let some name ← among near then return name
  if let some name ← among (← meanings written).toArray then return name
  among <| (← env.getLocalConstantInfos (skipTheoremSubDecls := true)).reverse.map (·.name) |>.filter (isWritten env)

/-- `renames` are for names that are no constants here: hypotheses and helper lemmas. -/
def translate (near : Array Name) (isScript : Bool) (text : String) (spellings : Array Definition)
    (renames : List (String × String)) : MetaM String := do
  let mut table := renames
  for spelling in spellings do
    let some name ← locate near spelling | continue
    let spelled ← if spelling.name.startsWith "." then pure (toString (Name.mkSimple (Identity.baseName name))) else spell name
    table := table ++ [(spelling.name, spelled)]
  let bare (part : Name) := (table.lookup s!".{part}").getD (toString part)
  let mut result := ""
  let mut done : String.Pos.Raw := 0
  for word in ← parse isScript text do
    let some first := word.parts.head? | continue
    if word.range.start < done then continue
    let known := (cuts word.parts).findSome? fun (front, rest) => (table.lookup (toString front)).map (· :: rest.map bare)
    let parts := if word.isBare then word.parts.map bare else known.getD (toString first :: word.parts.tail.map bare)
    result := result ++ String.Pos.Raw.extract text done word.range.start ++ ".".intercalate parts
    done := word.range.stop
  return result ++ String.Pos.Raw.extract text done text.rawEndPos

end Swarm.Spelling
