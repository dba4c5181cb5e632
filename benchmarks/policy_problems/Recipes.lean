/-! Recipes: what is done in turn, at once, or twice. -/

inductive Recipe where
  | rest
  | work (minutes : Nat)
  | next (a b : Recipe)
  | both (a b : Recipe)
  | twice (a : Recipe)

namespace Recipe

def labour : Recipe → Nat
  | rest => 0
  | work m => m
  | next a b | both a b => a.labour + b.labour
  | twice a => 2 * a.labour

def span : Recipe → Nat
  | rest => 0
  | work m => m
  | next a b => a.span + b.span
  | both a b => max a.span b.span
  | twice a => 2 * a.span

def alone : Recipe → Recipe
  | rest => rest
  | work m => work m
  | next a b | both a b => next a.alone b.alone
  | twice a => twice a.alone

def backwards : Recipe → Recipe
  | rest => rest
  | work m => work m
  | next a b => next b.backwards a.backwards
  | both a b => both b.backwards a.backwards
  | twice a => twice a.backwards

def jobs : Recipe → List Nat
  | rest => []
  | work m => [m]
  | next a b | both a b => a.jobs ++ b.jobs
  | twice a => a.jobs ++ a.jobs

theorem span_both_self (a : Recipe) : (both a a).span = a.span := by sorry

theorem labour_twice (a : Recipe) : (twice a).labour = (next a a).labour := by sorry

theorem span_le_labour (r : Recipe) : r.span ≤ r.labour := by sorry

theorem span_alone (r : Recipe) : r.alone.span = r.labour := by sorry

theorem alone_alone (r : Recipe) : r.alone.alone = r.alone := by sorry

theorem backwards_backwards (r : Recipe) : r.backwards.backwards = r := by sorry

theorem span_backwards (r : Recipe) : r.backwards.span = r.span := by sorry

theorem sum_jobs (r : Recipe) : r.jobs.sum = r.labour := by sorry

theorem jobs_backwards (r : Recipe) : r.backwards.jobs = r.jobs.reverse := by sorry

theorem span_zero (r : Recipe) (h : r.span = 0) : r.labour = 0 := by sorry

end Recipe
