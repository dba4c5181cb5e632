import Swarm.Arithmetic.Simplex
import Swarm.Server.Vocabulary

/-! A goal as polynomial constraints. What is not a sum or a product is an atom. -/

namespace Swarm.Arithmetic
open Lean Meta

/-- What is known of an atom besides its name. -/
inductive Shape where
  | variable
  | difference (left right : Polynomial)
  | quotient (dividend : Polynomial) (divisor : Nat)
  | remainder (divisor : Nat)
  | power (base : Nat) (exponent : Polynomial)
  | other
  deriving Inhabited

structure Atom where
  term : Expr
  domain : Domain
  text : String
  shape : Shape
  deriving Inhabited

structure Fact where
  polynomial : Polynomial
  sign : Sign
  /-- The polynomial as the goal writes it, for `omega`, to which each nonlinear product is an atom. -/
  written? : Option String := none
  /-- Tactics that must run first for `omega` to see it. -/
  tactics : Array String := #[]
  /-- The earlier steps of the proof that it needs. -/
  steps : Array Nat := #[]
  deriving Inhabited

structure Divisibility where
  proof : String
  domain : Domain
  divisor : Polynomial
  multiple : Polynomial

structure Problem where
  /-- `int` also takes in the facts about `Nat`. -/
  ring : Domain
  atoms : Array Atom := #[]
  facts : Array Fact := #[]
  divisibilities : Array Divisibility := #[]
  /-- The bases of the even powers that were written. -/
  squared : Array Polynomial := #[]

def Problem.assume (problem : Problem) (facts : Array Fact) : Problem :=
  { problem with facts := problem.facts ++ facts }

abbrev ReadM := StateRefT Problem MetaM

/-- A term as an argument, printed so that its casts and numerals keep their types. -/
def argument (term : Expr) : MetaM String := do
  let typed := (term.find? fun part => part.isAppOf ``Nat.cast || part.isAppOf ``Int.cast).isSome
  let some text ← withOptions (·.setBool `pp.coercions.types typed) (spellTerm term) | throwError "unprintable term"
  return if text.contains ' ' || text.startsWith "-" then s!"({text})" else text

/-- An argument without its parentheses. -/
def bare (text : String) : String :=
  if text.startsWith "(" then (text.drop 1 |>.dropEnd 1).copy else text

private def maxDegree := 6
private def maxTerms := 60

mutual
  private partial def atom (domain : Domain) (term : Expr) (shape : ReadM Shape := pure .other) : ReadM Polynomial := do
    if let some index := (← get).atoms.findIdx? (·.term == term) then return .atom index
    let atom := { term, domain, text := ← argument term, shape := ← shape : Atom }
    modifyGet fun problem => (.atom problem.atoms.size, { problem with atoms := problem.atoms.push atom })

  /-- `gcd a b` divides both, and both divide `lcm a b`. -/
  private partial def commonAtom (term a b : Expr) (isGcd : Bool) : ReadM Polynomial := do
    let isNew := !(← get).atoms.any (·.term == term)
    let whole ← atom .nat term
    if isNew then
      for (side, part) in [("left", ← polynomial .nat a), ("right", ← polynomial .nat b)] do
        let (rule, divisor, multiple) := if isGcd then ("gcd_dvd", whole, part) else ("dvd_lcm", part, whole)
        let proof := s!"(Nat.{rule}_{side} {← argument a} {← argument b})"
        modify fun problem => { problem with divisibilities := problem.divisibilities.push { proof, divisor, multiple, domain := .nat } }
    return whole

  /-- `2 ^ (n + 1)` is twice the atom `2 ^ n`, and `4 ^ n` is its square. -/
  private partial def power (base : Nat) (exponent : Expr) : ReadM Polynomial := do
    let term ← mkAppM ``HPow.hPow #[mkNatLit base, exponent]
    let isNew := !(← get).atoms.any (·.term == term)
    let whole ← atom .nat term (.power base <$> polynomial .nat exponent)
    unless isNew do return whole
    let text ← argument exponent
    let equate (value : Polynomial) (right proof : String) : ReadM Unit :=
      let tactics := #[s!"have : {base} ^ {text} = {right} := by {proof}"]
      let written? := s!"(({base} ^ {text} : Nat) : Int) - (({right} : Nat) : Int)"
      modify (·.assume #[{ polynomial := whole - value, sign := .zero, tactics, written? }])
    if let .binary .add _ rest shift := view exponent then
      if let some shift := (integer? shift).filter (· ≤ 64) then
        let factor := base ^ shift.toNat
        equate ((← power base rest).scale factor) s!"{factor} * {base} ^ {← argument rest}" "grind"
        return whole
    let roots := (List.range' 2 9).flatMap fun root => [2, 3, 4].map (root, ·)
    if let some (root, times) := roots.find? fun (root, times) => root ^ times == base then
      let part ← power root exponent
      equate (times.repeat (· * part) 1) s!"({root} ^ {text}) ^ {times}" "rw [← Nat.pow_mul, Nat.pow_mul']"
    return whole

  partial def polynomial (domain : Domain) (term : Expr) : ReadM Polynomial := do
    let term := term.consumeMData
    if let some value := constant? term then return .constant value
    let read := polynomial domain
    let small (p : Polynomial) := if p.degree ≤ maxDegree && p.terms.length ≤ maxTerms then pure p else atom domain term
    let positive? (e : Expr) := (integer? e).filter (0 < ·) |>.map Int.toNat
    match view term with
    | .binary .add _ a b => return (← read a) + (← read b)
    | .binary .sub .nat a b => atom domain term do return .difference (← read a) (← read b)
    | .binary .sub _ a b => return (← read a) - (← read b)
    | .binary .mul _ a b => small ((← read a) * (← read b))
    | .binary .div .rat a b => if let some divisor := constant? b then (·.scale divisor⁻¹) <$> read a else atom domain term
    | .binary .div _ a b => atom domain term <| (positive? b).elim (pure .other) fun b => (.quotient · b) <$> read a
    | .binary .mod _ _ b => atom domain term <| pure ((positive? b).elim .other .remainder)
    | .binary .gcd _ a b => commonAtom term a b true
    | .binary .lcm _ a b => commonAtom term a b false
    | .binary .pow _ a b =>
      if let some exponent := (positive? b).filter (· ≤ maxDegree) then
        let base ← read a
        if exponent % 2 == 0 then modify fun problem => { problem with squared := problem.squared.push base }
        if base.terms.length ^ exponent > 1000 then atom domain term else small (exponent.repeat (· * base) 1)
      else if let (.nat, some base) := (domain, positive? a) then power base b
      else atom domain term
    | .negation a => return -(← read a)
    | .cast .nat .int a => polynomial .nat a
    | _ => atom domain term (pure (if term.isFVar then .variable else .other))
end

/-- That `a - b` has this sign. -/
def difference (domain : Domain) (a b : Expr) (sign : Sign) : ReadM Fact := do
  let gap := (← polynomial domain a) - (← polynomial domain b)
  let spell (side : Expr) := argument side <&> fun text => if domain == .nat then s!"(({bare text} : Nat) : Int)" else text
  let written? ← if gap.degree > 1 then (fun (a b : String) => some s!"{a} - {b}") <$> liftM (spell a) <*> liftM (spell b) else pure none
  if sign != .positive || domain == .rat then return { polynomial := gap, sign, written? }
  return { polynomial := gap - 1, sign := .nonnegative, written? := written?.map (· ++ " - 1") }

/-- What follows if the proposition is true, or with `holds := false` if it is false. -/
partial def consequences (proposition : Expr) (proof? : Option String) (holds := true) : ReadM (Array Fact) := do
  if let some inner := denied? proposition then return ← consequences inner none !holds
  if let some (a, b) := proposition.consumeMData.app2? (if holds then ``And else ``Or) then
    return (← consequences a (proof?.map (· ++ ".1")) holds) ++ (← consequences b (proof?.map (· ++ ".2")) holds)
  let some { relation, domain, left, right } := comparison? proposition | return #[]
  if (domain == .rat) != ((← get).ring == .rat) then return #[]
  let (a, b) := (← polynomial domain left, ← polynomial domain right)
  match relation, holds with
  | .eq, true => return #[← difference domain left right .zero]
  | .eq, false => if domain == .nat && b == 0 then return #[← difference domain left right .positive] else return #[]
  | .le, true => return #[← difference domain right left .nonnegative]
  | .lt, false => return #[← difference domain left right .nonnegative]
  | .lt, true => return #[← difference domain right left .positive]
  | .le, false => return #[← difference domain left right .positive]
  | .dvd, _ =>
    if let (true, some proof) := (holds, proof?) then
      modify fun problem => { problem with divisibilities := problem.divisibilities.push { proof, domain, divisor := a, multiple := b } }
    return #[]

/-- The hypotheses, and apart from them what follows if the target is false. -/
def Problem.of (survey : Survey) : MetaM (Problem × Array Fact) := do
  let isRational := (comparison? ((denied? survey.target).getD survey.target)).any (·.domain == .rat)
  let read : ReadM (Array Fact) := do
    let facts ← survey.hypotheses.flatMapM fun hypothesis => consequences hypothesis.type (toString hypothesis.userName)
    modify (·.assume facts)
    unless isRational do
      for decl in survey.variables do
        if let some domain := (Domain.of? decl.type).filter (· != .rat) then discard (polynomial domain decl.toExpr)
    consequences survey.target none (holds := false)
  let (denial, problem) ← read.run { ring := if isRational then .rat else .int }
  return (problem, denial)

/-- In the problem's ring, with casts. -/
def Problem.text (problem : Problem) (p : Polynomial) : String :=
  p.text fun index =>
    let { domain, text, term, .. } := problem.atoms[index]!
    if domain != .nat then text else if term.isFVar then s!"({text} : Int)" else s!"(({bare text} : Nat) : Int)"

def Problem.written (problem : Problem) (fact : Fact) : String :=
  s!"({fact.written?.getD (problem.text fact.polynomial)})"

end Swarm.Arithmetic
