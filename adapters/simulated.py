"""A domain that costs nothing, for testing a method or measuring the gate.

Each task has a fixed difficulty from 0 to 1 and is solved when the adapter's strength exceeds it. Every line
`strength +0.1` in the adapter adds to that, and `strength -0.1 on FAMILY` acts on one family. With probability `noise`
a rollout draws its difficulty afresh, as a model's sampling would.
"""

import random
import re
import zlib
from dataclasses import dataclass

from adapters.adapter import MANIFEST, Adapter
from adapters.budget import Cost, Meter
from adapters.edits import Change, Edit, skill
from adapters.tasks import Domain, Judgement, Move, Task, Trace
from adapters.teaching import Brief

_EFFECT = re.compile(r"^strength ([+-][\d.]+)(?: on (\S+))?$", re.MULTILINE)
_LEARNABLE = ("ADAPTER.md", "coordination.toml", "skills/*/*", "memory/*", "tools/*/*")


def blank_adapter() -> Adapter:
    rules = "".join(f'[[learnable]]\npaths = "{paths}"\nmax_bytes = 50_000\nmax_files = 500\n' for paths in _LEARNABLE)
    return Adapter({MANIFEST: f'format = 1\nname = "simulated"\n{rules}'})


def simulated_tasks(count: int, families: int = 4, seed: int = 0) -> list[Task]:
    chance = random.Random(seed)
    names = [(f"task{seed}-{number}", f"family{number % families}") for number in range(count)]
    return [Task(name, family, f"{family} {chance.random():.6f}", name) for name, family in names]


@dataclass(frozen=True)
class World:
    base: float = 0.4
    noise: float = 0.0

    async def act(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        # A file under a folder called `dormant` takes no part.
        used = tuple(path for path in adapter.files if path != MANIFEST and "dormant" not in path)
        effects = (effect for path in used for effect in _EFFECT.findall(adapter.files[path]))
        strength = self.base + sum(float(size) for size, family in effects if family in ("", task.family))
        luck = zlib.crc32(f"{adapter.digest} {task.id} {seed}".encode()) * 2654435761 % 2**32
        chance = random.Random(luck) if self.noise else None
        difficulty = chance.random() if chance and chance.random() < self.noise else float(task.input.split()[-1])
        solved = difficulty < strength
        meter.charge(Cost(work=100))
        move = Move("try", "finished" if solved else "failed", adapter.digest[:8])
        return Trace("solved" if solved else "", solved, (move,), used=used)

    async def judge(self, task: Task, trace: Trace) -> Judgement:
        return Judgement(float(trace.output == "solved"))

    @property
    def domain(self) -> Domain:
        return Domain(self, self, repeatable=not self.noise)


def effect(name: str, size: float, family: str = "", why: str = "") -> Edit:
    line = f"strength {size:+f}" + f" on {family}" * bool(family)
    return Edit(name, skill(name, "A simulated skill", line), why or name)


@dataclass(frozen=True)
class NoiseTeacher:
    """Its edits fire and help nothing, except the `planted` one, which is offered until it has been tried."""

    planted: Edit | None = None

    async def propose(self, brief: Brief) -> list[Edit]:
        paths = {"skills": "", "instructions": "ADAPTER.md", "memory": "memory/noise.md"}
        area = next((area for area in paths if area in brief.areas), None)
        if area is None:
            return []
        names = [f"noise-{brief.seed}-{number}" for number in range(brief.count)]
        if area != "skills":
            return [Edit(name, (Change("append", paths[area], name),), name) for name in names]
        edits = [effect(name, 0) for name in names]
        tried = any(lesson.edit == self.planted for lesson in brief.lessons)
        return [self.planted, *edits] if self.planted and not tried else edits
