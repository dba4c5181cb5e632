import Lake
open Lake DSL

-- For editing the server's sources. `swarm` compiles them by itself on first use.
package swarm

@[default_target]
lean_lib Swarm where
  srcDir := "lean_project/lean"
  globs := #[.submodules `Swarm]
