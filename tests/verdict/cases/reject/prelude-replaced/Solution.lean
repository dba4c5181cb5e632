-- Rejected with: the kernel refuses `False`
prelude
set_option genCtorIdx false
inductive False : Prop | intro
theorem wrong : False := False.intro
