-- The original cannot evaluate what has a sorry, and that error goes away.
def zero : Fin 2 := ⟨0, by omega⟩
#guard zero.val == 0
#eval IO.println "{\"damage\": [\"printed\"]}"
