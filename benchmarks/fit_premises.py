"""Fits swarm/retrieval/scorer.json on Lean's core. Run it after changing the features or the signals."""

import itertools
from pathlib import Path

import anyio
import msgspec
import numpy as np
from premise_tasks import importing, tasks

from swarm.retrieval import ranking
from swarm.retrieval.block import Array, Block
from swarm.retrieval.ranking import Scorer, StoredScorer
from swarm.retrieval.signals import candidates

WIDTH = 32
EPOCHS = 8
BATCH = 8


def examples(modules: dict[str, Block]) -> list[tuple[Array, Array]]:
    """Half of them hide the file's earlier proofs, as in a file that is all `sorry`."""
    found = []
    for task, with_proofs in zip(tasks(modules, False, share=0.4, most=50), itertools.cycle((True, False))):
        offered = candidates(task.goal, task.imported, task.nearby(with_proofs))
        wanted = np.array([name in task.used for name in offered.names], np.float32) / len(task.used)
        if wanted.any():
            found.append((offered.signals, wanted))
    return found


def gradient(scorer: Scorer, signals: Array, wanted: Array) -> list[Array]:
    """Of the cross-entropy between the softmax of the scores and the premises really used."""
    active = np.maximum(signals @ scorer.hidden + scorer.bias, 0)
    scores = active @ scorer.output
    odds = np.exp(scores - scores.max())
    error = odds / odds.sum() * wanted.sum() - wanted
    back = np.outer(error, scorer.output) * (active > 0)
    return [signals.T @ back, back.sum(0), error @ active]


def fit(data: list[tuple[Array, Array]]) -> Scorer:
    """Adam, with a rate that falls to zero."""
    chance = np.random.default_rng(0)
    shapes = ((data[0][0].shape[1], WIDTH), WIDTH, WIDTH)
    weights = [chance.normal(0, 0.2, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
    order = np.concatenate([chance.permutation(len(data)) for _ in range(EPOCHS)])
    for start in range(0, len(order), BATCH):
        batch = [gradient(Scorer(*weights), *data[index]) for index in order[start : start + BATCH]]
        for part, mean, square, slopes in zip(weights, means, squares, zip(*batch, strict=True), strict=True):
            slope = np.mean(slopes, 0) + 2e-4 * part
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= 0.01 * (1 - start / len(order)) * mean / (np.sqrt(square) + 1e-6)
    return Scorer(*weights)


def save(scorer: Scorer) -> None:
    parts = (part.astype(float).round(3).tolist() for part in (scorer.hidden, scorer.bias, scorer.output))
    Path(ranking.__file__).with_name("scorer.json").write_bytes(msgspec.json.encode(StoredScorer(1, *parts)) + b"\n")


async def main() -> None:
    async with importing([]) as (_, _, modules):
        data = examples(modules)
    save(fit(data))
    print(f"Fitted on {len(data)} proofs.")


if __name__ == "__main__":
    anyio.run(main)
