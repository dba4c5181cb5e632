import Swarm.Judge.Elaborate

/-! Lists a solution's constants in an order that the kernel can follow. This runs beside the solution's own code. -/

namespace Swarm.Judge
open Lean

private abbrev ExportM := StateM (Std.HashSet Name × Array (Array (Constant Name Expr)))

/-- The constants that the kernel takes in one declaration with this one. -/
private def groupOf (env : Kernel.Environment) (name : Name) : List Name :=
  let withConstructors (type : Name) := match env.find? type with
    | some (.inductInfo info) => type :: info.ctors
    | _ => []
  let block (type : Name) := match env.find? type with
    | some (.inductInfo info) => info.all.flatMap withConstructors
    | _ => []
  match env.find? name with
  | some (.inductInfo _) => block name
  | some (.ctorInfo info) => block info.induct
  | some (.recInfo info) => block info.all.head!
  | some (.defnInfo info) => if info.safety == .safe || !info.all.contains name then [name] else info.all
  | _ => [name]

private partial def visit (scope : Scope) (rename : Bool) (name : Name) : ExportM Unit := do
  unless scope.env.toKernelEnv.constants.map₂.contains name do return
  let group := (groupOf scope.env.toKernelEnv name).toArray.filterMap scope.find?
  let seen := (← get).1
  if group.all (seen.contains <| scope.rename ·.name) then return
  modify fun (seen, groups) => (seen.insertMany (group.map (scope.rename ·.name)), groups)
  for constant in group do constant.uses.forM (visit scope rename)
  modify fun (seen, groups) => (seen, groups.push (if rename then group.map scope.renamed else group))

def Elaborated.constants (elaborated : Elaborated) : Array (Array (Constant Name Expr)) :=
  let all : ExportM Unit := do
    let file := elaborated.file
    file.roots.forM (visit file false ·.name)
    file.env.toKernelEnv.constants.map₂.forM fun name _ => visit file false name
    for scope in elaborated.examples do scope.roots.forM (visit scope true ·.name)
  (all.run ({}, #[])).2.2

end Swarm.Judge
