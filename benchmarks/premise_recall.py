"""Recall of the really used premises among the top 16, on proofs that the ranking never saw. Target: 1.5x BM25's.

Usage: python benchmarks/premise_recall.py [BATTERIES], where BATTERIES is a built checkout. The first run prints every
imported statement for BM25, which takes a minute or two, and keeps the texts in the cache.
"""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import anyio
import msgspec
import numpy as np
from premise_tasks import Task, importing, tasks

from lean_project.cache import cache_folder
from lean_project.document import Document
from lean_project.messages import Goal
from lemma_store.words import words
from swarm.retrieval.corpus import best
from swarm.retrieval.ranking import rank_for_goal

TOP = 16
K1, B = 1.2, 0.75


class Bm25:
    """Okapi BM25, from a statement's text to the names and statements of the theorems before it."""

    def __init__(self, statements: dict[str, str], split: Callable[[str], list[str]]) -> None:
        self._statements, self._split, self._names = statements, split, list(statements)
        self._rows = {name: row for row, name in enumerate(statements)}
        counted = [Counter(split(f"{name} {text}")) for name, text in statements.items()]
        lengths = np.array([counts.total() for counts in counted])
        self._damping = K1 * (1 - B + B * lengths / lengths.mean())
        postings = defaultdict(list)
        for row, counts in enumerate(counted):
            for token, count in counts.items():
                postings[token].append((row, count))
        self._postings = {token: np.array(found).T for token, found in postings.items()}

    def __call__(self, task: Task) -> list[str]:
        name, scores = task.goal.names[0], np.zeros(len(self._names))
        for token in set(self._split(self._statements[name])):
            rows, counts = self._postings[token]
            rarity = np.log(1 + (len(scores) - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * counts * (K1 + 1) / (counts + self._damping[rows])
        return [self._names[row] for row in best(scores[: self._rows[name]], TOP)]


async def statements_of(document: Document, goal: Goal, names: list[str]) -> dict[str, str]:
    kept = cache_folder() / f"benchmark-statements-{document.setup.toolchain.githash}.json"
    known = msgspec.json.decode(kept.read_bytes(), type=dict[str, str]) if kept.exists() else {}
    missing = [name for name in names if name not in known]
    for start in range(0, len(missing), 200):
        batch = missing[start : start + 200]
        known |= zip(batch, await document.query(goal, "statements", batch, list[str]), strict=True)
    kept.write_bytes(msgspec.json.encode(known))
    return {name: known[name] for name in names}


def batteries_modules(checkout: Path) -> list[str]:
    built = checkout.resolve() / ".lake" / "build" / "lib" / "lean"
    os.environ["LEAN_PATH"] = str(built)
    files = sorted((built / "Batteries" / "Data").rglob("*.olean"))
    return [".".join(file.relative_to(built).with_suffix("").parts) for file in files]


async def main(imports: list[str]) -> None:
    async with importing(imports) as (document, goal, modules):
        statements = await statements_of(document, goal, [name for block in modules.values() for name in block.names])
    rankers: dict[str, Callable[[Task], list[str]]] = {
        "BM25, words": Bm25(statements, words),
        "BM25, whole names": Bm25(statements, re.compile(r"[\w.'?!]+|[^\w\s]+").findall),
        "Swarm": lambda task: rank_for_goal(task.goal, task.imported, task.nearby(with_proofs=True), TOP),
        "Swarm, the file's earlier proofs hidden": lambda task: rank_for_goal(
            task.goal, task.imported, task.nearby(with_proofs=False), TOP
        ),
    }
    recalls: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks(modules, held_out=True, share=0.25, most=20):
        for name, rank in rankers.items():
            group = "Batteries" if task.module.startswith("Batteries") else "Lean's core"
            recalls[group][name].append(len(task.used.intersection(rank(task))) / len(task.used))
    for group, results in recalls.items():
        peer = max(np.mean(values) for name, values in results.items() if name.startswith("BM25"))
        print(f"{group}, {len(results['Swarm'])} proofs: recall at {TOP}, and over the better BM25 (target: 1.5)")
        for name, values in results.items():
            print(f"  {name:42}{np.mean(values):6.3f}{np.mean(values) / peer:6.2f}")


if __name__ == "__main__":
    anyio.run(main, batteries_modules(Path(sys.argv[1])) if len(sys.argv) > 1 else [])
