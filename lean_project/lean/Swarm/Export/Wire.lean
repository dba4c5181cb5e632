import Lean

/-! Expressions as text that Python keeps unread and hands back, so that the server holds no state for the lab. -/

namespace Swarm.Export
open Lean

def nameToWire : Name → Array Json
  | .anonymous => #[]
  | .str parent part => (nameToWire parent).push (toJson part)
  | .num parent part => (nameToWire parent).push (toJson part)

def nameOfWire (json : Json) : Except String Name := do
  (← json.getArr?).foldlM (init := .anonymous) fun parent part =>
    match part with
    | .str part => pure (.str parent part)
    | part => .num parent <$> part.getNat?

def node (tag : String) (fields : Array Json) : Json := .arr (#[toJson tag] ++ fields)

def levelToWire : Level → Json
  | .succ level => node "+" #[levelToWire level]
  | .max a b => node "max" #[levelToWire a, levelToWire b]
  | .imax a b => node "imax" #[levelToWire a, levelToWire b]
  | .param name => node "u" #[.arr (nameToWire name)]
  | _ => node "0" #[]

partial def levelOfWire : Json → Except String Level
  | .arr #[.str "+", level] => .succ <$> levelOfWire level
  | .arr #[.str "max", a, b] => .max <$> levelOfWire a <*> levelOfWire b
  | .arr #[.str "imax", a, b] => .imax <$> levelOfWire a <*> levelOfWire b
  | .arr #[.str "u", name] => .param <$> nameOfWire name
  | _ => pure .zero

def toWire : Expr → Json
  | .bvar index => toJson index
  | .sort level => node "sort" #[levelToWire level]
  | .const name levels => node "c" #[.arr (nameToWire name), .arr (levels.toArray.map levelToWire)]
  | .app f a => node "@" #[toWire f, toWire a]
  | .lam name type body _ => node "fun" #[toJson name.eraseMacroScopes.toString, toWire type, toWire body]
  | .forallE name type body _ => node "all" #[toJson name.eraseMacroScopes.toString, toWire type, toWire body]
  | .letE name type value body _ =>
    node "let" #[toJson name.eraseMacroScopes.toString, toWire type, toWire value, toWire body]
  | .lit (.natVal n) => node "nat" #[toJson n]
  | .lit (.strVal s) => node "text" #[toJson s]
  | .proj name index e => node "." #[.arr (nameToWire name), toJson index, toWire e]
  | .mdata _ e => toWire e
  | .fvar _ | .mvar _ => .null

partial def ofWire : Json → Except String Expr
  | .arr #[.str "sort", level] => .sort <$> levelOfWire level
  | .arr #[.str "c", name, .arr levels] => .const <$> nameOfWire name <*> levels.toList.mapM levelOfWire
  | .arr #[.str "@", f, a] => .app <$> ofWire f <*> ofWire a
  | .arr #[.str "fun", .str name, type, body] => return .lam name.toName (← ofWire type) (← ofWire body) .default
  | .arr #[.str "all", .str name, type, body] => return .forallE name.toName (← ofWire type) (← ofWire body) .default
  | .arr #[.str "let", .str name, type, value, body] =>
    return .letE name.toName (← ofWire type) (← ofWire value) (← ofWire body) false
  | .arr #[.str "nat", n] => mkRawNatLit <$> n.getNat?
  | .arr #[.str "text", .str s] => pure (mkStrLit s)
  | .arr #[.str ".", name, index, e] => .proj <$> nameOfWire name <*> index.getNat? <*> ofWire e
  | index => .bvar <$> index.getNat?

/-- A short identifier that is the same in every request. -/
def digest (text : String) : String := toString (hash text)

end Swarm.Export
