import Swarm.Server.Session

/-! Takes a model's code apart. Nothing is elaborated here: each part goes on to the usual guarded requests. -/

namespace Swarm.Reading
open Lean Parser

structure Part where
  /-- `theorem`, `script` (tactics or a term alone), `definition`, or `other`. -/
  kind : String
  name : String := ""
  signature : String := ""
  /-- The proof, or a definition without its modifiers. -/
  script : String := ""
  /-- The file, or an import from outside Lean's core, already has something of this name. -/
  known : Bool := false
  /-- The identifiers of the proof. -/
  mentions : Array String := #[]
  hasAttributes : Bool := false
  /-- Why the proof could not be parsed. The script is then `sorry`. -/
  error : String := ""
  deriving ToJson

def source (text : FileMap) (stx : Syntax) : String :=
  String.Pos.Raw.extract text.source (stx.getPos?.getD 0) (stx.getTailPos?.getD 0)

private def indentation (line : String) : Nat :=
  (line.toList.takeWhile (· == ' ')).length

/-- The text of a block, moved to the margin. -/
private def atMargin (text : FileMap) (stx : Syntax) : String := Id.run do
  let position := text.toPosition (stx.getPos?.getD 0)
  let first :: rest := (source text stx).splitOn "\n" | return ""
  let startsLine := indentation ((text.source.splitOn "\n").getD (position.line - 1) "") == position.column
  let moves := startsLine || rest.all fun line => indentation line ≥ min position.column line.length
  let move (line : String) := String.ofList (line.toList.drop (min position.column (indentation line)))
  return "\n".intercalate (first :: if moves then rest.map move else rest)

private def ofTerm (text : FileMap) (term : Syntax) : String :=
  if term.isOfKind ``Term.byTactic then atMargin text term[1]
  else if isSorry term then "sorry"
  else "exact " ++ (atMargin text term).replace "\n" "\n      "

private def ofValue (text : FileMap) (value : Syntax) : String :=
  if value.isOfKind ``Command.declValSimple then ofTerm text value[1]
  else "exact fun\n  " ++ (atMargin text value[0][0]).replace "\n" "\n  "

private partial def mentions (stx : Syntax) : Array String :=
  if stx.isIdent then (stx.getId :: stx.getId.components).toArray.map toString else stx.getArgs.flatMap mentions

/-- Models write `lemma` whether or not the file has Mathlib. -/
private def theoremHead : Parser :=
  atomic (Command.declModifiers false >> (symbol "theorem" <|> symbol "lemma" <|> symbol "example"))

private def theoremWith (value : Parser) : Parser :=
  node `theorem (theoremHead >> withPosition (optional Command.declId) >> Command.declSig >> value)

private structure Reader where
  text : FileMap
  context : ParserModuleContext

private structure Failure where
  position : String.Pos.Raw
  isUnknownTactic : Bool
  message : String

private def Reader.parse (reader : Reader) (parser : Parser) (start : String.Pos.Raw := 0) (whole := false) :
    Except Failure (Syntax × String.Pos.Raw) := do
  let input := mkInputContext reader.text.source "code"
  let tokens := (getTokenTable reader.context.env).insert "lemma" "lemma"
  let state := (andthenFn whitespace parser.fn).run input reader.context tokens ((mkParserState input.inputString).setPos start)
  let state := if whole && !state.hasError && !input.atEnd state.pos then state.mkError "end of input" else state
  let some (position, _, error) := state.allErrors[0]? | return (state.stxStack.back, state.pos)
  let { line, column } := reader.text.toPosition position
  let message := s!"{line}:{column}: {error}, at: {((reader.text.source.splitOn "\n").getD (line - 1) "").trimAscii}"
  throw { position, message, isUnknownTactic := error.unexpected == "unknown tactic" }

/-- Where the next command starts: the first later line that begins with one, or the end. -/
private def Reader.resume (reader : Reader) (after : String.Pos.Raw) : String.Pos.Raw :=
  let startsCommand (start : String.Pos.Raw) := (reader.parse theoremHead start).isOk || (reader.parse commandParser start).isOk
  (reader.text.positions.find? fun start => start ≥ after && startsCommand start).getD reader.text.source.rawEndPos

private def Reader.knows (reader : Reader) (name : Name) : Bool :=
  let { env, options, currNamespace, openDecls, .. } := reader.context
  (ResolveName.resolveGlobalName env options currNamespace openDecls name).any fun (found, fields) =>
    fields.isEmpty && !(moduleOf? env found).any isCoreModule

private partial def Reader.commands (reader : Reader) (start : String.Pos.Raw) : Except Failure (List Part) := do
  if (reader.parse Parser.eoi start).isOk then return []
  if let .ok (_, next) := reader.parse (symbol "import" >> ident) start then return ← reader.commands next
  -- What `open … in` and `set_option … in` set up is dropped, like the same commands on their own.
  let setting := (symbol "open" >> Command.openDecl <|> symbol "set_option" >> ident >> Command.optionValue) >> symbol "in"
  if let .ok (_, next) := reader.parse setting start then return ← reader.commands next
  let isTheorem := (reader.parse theoremHead start).isOk
  let (stx, next, error) ← match reader.parse (if isTheorem then theoremWith Command.declVal else commandParser) start with
    | .ok (stx, next) =>
      -- What is left of a proof after a mistake would be read as the next command.
      match reader.parse (Parser.eoi <|> theoremHead <|> commandParser) next with
      | .error failure => pure (stx, if isTheorem then reader.resume next else next, failure.message)
      | .ok _ => pure (stx, next, "")
    | .error failure =>
      let .ok (stx, next) := reader.parse (theoremWith (lookahead (symbol ":=" <|> symbol "|"))) start | throw failure
      pure (stx, reader.resume next, failure.message)
  let name := ((stx.find? (·.isOfKind ``Command.declId)).map (·[0].getId)).getD .anonymous
  let part : Part := { kind := "other", name := if name.isAnonymous then "" else toString name, known := reader.knows name }
  let part :=
    if isTheorem then
      { part with
        kind := "theorem", signature := source reader.text stx[3], error, mentions := mentions stx[3] ++ mentions stx[4]
        script := if error.isEmpty then ofValue reader.text stx[4] else "sorry"
        hasAttributes := (stx[0].find? (·.isOfKind ``Term.attributes)).isSome }
    else if stx.isOfKind ``Command.declaration then { part with kind := "definition", script := atMargin reader.text stx[1], mentions := mentions stx[1] }
    else { part with name := source reader.text stx }
  return part :: (← reader.commands next)

private def scriptParser : Parser :=
  optional (symbol ":=") >> optional (symbol "by") >> Tactic.tacticSeq

private def Reader.parts (reader : Reader) : Except Failure (List Part) := do
  let alone (script : String) (stx : Syntax) := [{ kind := "script", script, mentions := mentions stx : Part }]
  let tactics := reader.parse scriptParser (whole := true)
  if let .ok (stx, _) := tactics then return alone (atMargin reader.text stx) stx
  let opening := theoremHead <|> symbol "import" <|> symbol "open" <|> symbol "set_option" <|> commandParser
  if (reader.parse opening).isOk then return ← reader.commands 0
  -- A tactic that Lean does not know would be read as a term, and the error would only confuse.
  match reader.parse termParser (whole := true) with
  | .ok (stx, _) => if stx.isIdent || stx.isOfKind ``Term.app then tactics *> pure [] else return alone (ofTerm reader.text stx) stx
  | .error _ => tactics *> pure []

/-- The first mistake of the lone script, or else of any theorem. -/
private def Reader.firstFailure (reader : Reader) : Option Failure :=
  let failure? (result : Except Failure (Syntax × String.Pos.Raw)) := if let .error failure := result then some failure else none
  let starts := reader.text.positions.filter (reader.parse theoremHead · |>.isOk)
  if starts.isEmpty then failure? (reader.parse scriptParser (whole := true))
  else starts.findSome? fun start => failure? (reader.parse (theoremWith Command.declVal) start) |>.filter (·.isUnknownTactic)

/-- Core Lean for the Mathlib tactics that a proof goes on after, given the text of their arguments. -/
private def standIn (name arguments : String) : Option String :=
  match name with
  | "by_contra" => s!"refine Classical.byContradiction fun {if arguments.isEmpty then "this" else arguments} => ?_"
  | "use" => s!"(refine ⟨{arguments}, ?_⟩; try trivial)"
  | "push_neg" => s!"try simp only [Classical.not_forall, Classical.not_not, not_exists, not_and, not_or, exists_prop, ne_eq, \
      Nat.not_le, Nat.not_lt, Int.not_le, Int.not_lt] {arguments}"
  | "simp_rw" => s!"simp only {arguments}"
  | "split_ifs" => if arguments.isEmpty then "repeat' split" else none
  | _ => none

/-- Replaces a tactic that the file lacks, as when a model assumes Mathlib. Search can often do the step of a `sorry`. -/
private def Reader.excuse (reader : Reader) : Option (Option String × Reader) := do
  let failure ← reader.firstFailure.filter (·.isUnknownTactic)
  let text := reader.text.source
  let start := (failure.position.prev text)
  let (name, _) ← (reader.parse ident start).toOption
  let toTheEnd := if name.getId == `use then sepBy1 termParser ", " else skip
  let arguments := many (checkLineEq >> (termParser maxPrec <|> symbol "at" <|> symbol "with" <|> symbol "*" <|> symbol "⊢"))
  let (stx, _) ← (reader.parse (node `call (withPosition (ident >> toTheEnd >> arguments))) start).toOption
  let (nameStop, stop) := (← name.getTailPos?, ← stx.getTailPos?)
  let replacement := standIn (toString name.getId) (String.Pos.Raw.extract text nameStop stop).trimAscii.copy
  let patched := String.Pos.Raw.extract text 0 start ++ replacement.getD "sorry" ++ String.Pos.Raw.extract text stop text.rawEndPos
  guard (start > 0 || replacement.isSome)
  return (if replacement.isSome then none else toString name.getId, { reader with text := patched.toFileMap })

private def mostExcuses := 20

/-- The theorems, or the lone script, in `code`. -/
def read (params : Json) (_ : MVarId) : MetaM Json := do
  let context := { env := ← getEnv, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
  let mut reader : Reader := { text := (← ofExcept params.getStr?).crlfToLf.toFileMap, context }
  let mut unknown := #[]
  for _ in [:mostExcuses] do
    let some (name, patched) := reader.excuse | break
    (reader, unknown) := (patched, unknown ++ name.toArray)
  match reader.parts with
  | .ok parts => return json% { parts: $parts, unknown: $unknown }
  | .error failure => return json% { error: $(failure.message) }

/-- Code with each helper under the name that the plan gave it. It goes by tokens, so the code need not parse. -/
def rename (params : Json) (_ : MVarId) : MetaM Json := do
  let text : String ← ofExcept (params.getObjValAs? String "script")
  let names : List (String × String) ← ofExcept (params.getObjValAs? _ "names")
  let (input, env) := (mkInputContext text "code", ← getEnv)
  let mut (result, done, position) := ("", (0 : String.Pos.Raw), (0 : String.Pos.Raw))
  while !input.atEnd position do
    let state := (andthenFn whitespace (tokenFn [])).run input { env, options := {} } (getTokenTable env) ((mkParserState text).setPos position)
    position := if state.pos > position then state.pos else position.next text
    let some token := if state.hasError then none else some state.stxStack.back | continue
    let (true, some start) := (token.isIdent, token.getPos?) | continue
    let written := String.Pos.Raw.extract text start (token.getTailPos?.getD start)
    let some (old, new) := names.find? fun (old, _) => written == old || written.startsWith (old ++ ".") | continue
    result := result ++ String.Pos.Raw.extract text done start ++ new
    done := ⟨start.byteIdx + old.utf8ByteSize⟩
  return toJson (result ++ String.Pos.Raw.extract text done text.rawEndPos)

open Meta in
/-- What a name means here: its type, and the equations of a definition or the constructors of a type. -/
def explain (params : Json) (_ : MVarId) : MetaM Json := do
  let wanted := (← ofExcept params.getStr?).toName
  let (name, _) :: _ := (← resolveGlobalName wanted (enableLog := false)).filter (·.2.isEmpty) | return .null
  let parts ← match ← getConstInfo name with
    | .inductInfo info => pure info.ctors.toArray
    | .defnInfo _ => pure ((← getEqnsFor? name).getD #[])
    | _ => pure #[]
  let lines ← (#[name] ++ parts).mapM fun part => return (← PrettyPrinter.ppSignature part).fmt.pretty 100
  return toJson ("\n".intercalate lines.toList)

open Meta in
/-- The goal as the signature of a theorem, for provers that were trained on whole theorems. -/
def signature (_ : Json) (goal : MVarId) : MetaM Json := do
  let binders ← (← visibleLocals).mapM fun decl => do
    let value ← decl.value?.mapM fun value => return s!" := {← ppExpr value}"
    let inner := s!"{decl.userName} : {← ppExpr decl.type}{value.getD ""}"
    return if (← isClass? decl.type).isSome then s!"[{inner}]" else s!"({inner})"
  return toJson s!"{" ".intercalate binders.toList} :\n    {← ppExpr (← goal.getType)}"

end Swarm.Reading
