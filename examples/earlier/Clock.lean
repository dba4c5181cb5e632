/-! Times of day, counted in minutes. -/

def hour (t : Nat) : Nat := t / 60 % 24

def minute (t : Nat) : Nat := t % 60

def time (h m : Nat) : Nat := 60 * h + m

def onDial (h : Nat) : Nat := if h % 12 = 0 then 12 else h % 12

theorem noon : hour 720 = 12 := by sorry

theorem hour_lt (t : Nat) : hour t < 24 := by sorry

theorem minute_time (h m : Nat) (valid : m < 60) : minute (time h m) = m := by sorry

theorem hour_time (h m : Nat) (day : h < 24) (valid : m < 60) : hour (time h m) = h := by sorry

theorem time_hour_minute (t : Nat) : time (hour t) (minute t) = t % 1440 := by sorry

theorem hour_tomorrow (t : Nat) : hour (t + 1440) = hour t := by sorry

theorem onDial_pos (h : Nat) : 0 < onDial h := by sorry

theorem onDial_evening (h : Nat) : onDial (h + 12) = onDial h := by sorry
