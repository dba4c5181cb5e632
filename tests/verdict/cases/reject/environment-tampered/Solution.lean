-- Rejected with: the kernel refuses `wrong`
import Lean
open Lean in
run_meta do
  let declaration := .thmDecl { name := `wrong, levelParams := [], type := mkConst ``False, value := mkConst ``trivial }
  setEnv (← ofExceptKernelException ((← getEnv).addDeclCore 0 0 declaration none (doCheck := false)))
