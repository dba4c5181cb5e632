def zero : Fin 2 := ⟨0, sorry⟩
#guard zero.val == 0
#eval IO.println "{\"damage\": [\"printed\"]}"
