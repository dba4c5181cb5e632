class Small : Prop where small : 2 < 1
instance : Small := ⟨sorry⟩
