"""Turns the proofs of imported modules into questions for the premise ranking."""

import random
import tempfile
import zlib
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lean_project.document import Document
from lean_project.lake import setup_file
from lean_project.messages import Goal
from lean_project.pool import open_pool
from lean_project.premises import Module
from lean_project.source import Source
from swarm.retrieval.block import Block
from swarm.retrieval.corpus import Corpus
from swarm.retrieval.index import module_blocks


@asynccontextmanager
async def importing(imports: Sequence[str]) -> AsyncIterator[tuple[Document, Goal, dict[str, Block]]]:
    """A goal in a file with these imports, and the theorems of each module that it imports."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "Imports.lean")
        path.write_text("".join(f"import {module}\n" for module in imports) + "example : True := sorry\n")
        async with open_pool(print) as pool, pool.open(await setup_file(path, print), Source.read(path)) as document:
            goal = document.holes[0].gap.goals[0]
            modules = await document.query(goal, "modules", None, list[Module])
            yield document, goal, await module_blocks(document, goal, modules, print)


def is_held_out(module: str) -> bool:
    """The scorer is fitted on three quarters of Lean's core, and never sees a proof of the rest or of Batteries."""
    return module.startswith("Batteries") or zlib.crc32(module.encode()) % 4 == 0


def without_proofs(block: Block) -> Block:
    rows = block.rows.copy()
    rows["premises"] = 0
    return replace(block, rows=rows, premises=block.premises[:0])


@dataclass(frozen=True)
class Task:
    """A theorem, with what came before it and nothing that came after."""

    module: str
    goal: Block
    imported: Corpus
    earlier: Block
    used: set[str]

    def nearby(self, with_proofs: bool) -> Corpus:
        return Corpus(self.earlier if with_proofs else without_proofs(self.earlier), self.imported)


def tasks(modules: dict[str, Block], held_out: bool, share: float, most: int) -> Iterator[Task]:
    """A seeded sample of each module's theorems. No held-out proof is ever among the imported ones."""
    chance = random.Random(0)
    before: list[Block] = []
    names: dict[int, str] = {}
    for module, block in modules.items():
        names |= dict(zip(block.rows["id"].tolist(), block.names, strict=True))
        rows = [row for row in np.flatnonzero(block.rows["premises"]) if chance.random() < share]
        if rows and is_held_out(module) == held_out:
            imported = Corpus(Block.join(before))
            for row in chance.sample(rows, min(most, len(rows))):
                goal = block.take(np.array([row]))
                later = set(block.names[row:])
                if used := {names[premise] for premise in goal.premises.tolist() if premise in names} - later:
                    yield Task(module, without_proofs(goal), imported, block.take(np.arange(row)), used)
        before.append(without_proofs(block) if is_held_out(module) else block)
