import gc
import shutil
from importlib.resources import files

import anyio

from lemma_store import events
from swarm.api import Observer, prove_async
from swarm.plan import Node
from swarm.settings import Settings

TEXT = """\
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
def collatz : Nat → Nat → Nat
  | 0, n => n
  | k + 1, n => if n ≤ 1 then n else collatz k (if n % 2 = 0 then n / 2 else 3 * n + 1)
theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by sorry
theorem ends (n : Nat) : ∃ k, collatz k (n + 1) = 1 := by sorry
"""
CASES = 70


async def test_a_long_search_forgets_cases_and_keeps_its_proofs(tmp_path):
    adapter = shutil.copytree(files("swarm") / "builtin" / "default", tmp_path / "small")
    (adapter / "coordination.toml").write_text("[search]\nkept_cases = 1\n")
    (file := tmp_path / "A.lean").write_text(TEXT, encoding="utf-8")
    added, alive, stop = [], [], anyio.Event()

    def notice(event):
        if isinstance(event, events.NodeAdded) and event.kind == "case":
            added.append(event.node)
            if len(added) == CASES:
                gc.collect()
                alive.extend(
                    n.id for n in gc.get_objects() if type(n) is Node and n.kind == "case" and n.hole.name == "ends"
                )
                stop.set()

    settings = Settings(adapter=str(adapter), workers=2, timeout=600, use_library=False)
    result = await prove_async(file, settings, Observer(on_event=notice), stop=stop)
    assert [goal.status for goal in result.files[0].goals] == ["proved", "open"]
    assert 0 < len(alive) < 50, len(added)
