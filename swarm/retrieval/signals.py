"""Gathers the theorems that might help with a goal, and the evidence for each."""

from dataclasses import dataclass

import numpy as np

from swarm.retrieval.block import HYPOTHESIS, LEFT, RIGHT, STATED, Array, Block
from swarm.retrieval.corpus import Corpus, best, look_up

NEIGHBOURS = 48
PER_SOURCE = 120


@dataclass(frozen=True)
class Candidates:
    names: list[str]
    signals: Array  # a row for each name


def candidates(goal: Block, imported: Corpus, nearby: Corpus) -> Candidates:
    """`nearby` holds the file's own theorems, the latest last, and whatever the library adds."""
    stated = np.sort(goal.features[goal.features["roles"] & STATED > 0], order="hash")
    goal_mass = float(imported.weights(stated["hash"]).sum()) + 1e-3
    neighbours, closeness, picks = [], [], []
    for corpus in (imported, nearby):
        shared, left = corpus.overlap(stated["hash"], STATED, LEFT)
        cosine = shared / np.sqrt(corpus.mass * goal_mass)
        nearest = best(cosine * (corpus.block.rows["premises"] > 0), NEIGHBOURS)
        neighbours.append(corpus.block.take(nearest))
        closeness.append(cosine[nearest])
        fits = (cosine, (shared / corpus.mass) ** 3 * np.sqrt(shared), (left / corpus.left_mass) ** 3 * np.sqrt(left))
        picks.append([best(fit, PER_SOURCE) for fit in fits])
    voters = Block.join(neighbours)
    latest = np.arange(len(nearby.block.rows))[-PER_SOURCE:]
    picks[0].append(imported.rows_of(np.concatenate([voters.premises, nearby.block.take(latest).premises])))
    picks[1] += [nearby.rows_of(voters.premises), latest]
    far, near = (np.unique(np.concatenate(rows)) for rows in picks)
    near = near[nearby.block.rows["citable"][near]]
    block = Block.join([imported.block.take(far), nearby.block.take(near)])

    ids = block.rows["id"]
    similarity = np.concatenate(closeness)
    age = len(nearby.block.rows) - np.arange(len(nearby.block.rows))
    votes = [_votes(voters, (similarity / similarity.max(initial=1e-3)) ** power, ids) for power in (2, 10)]
    columns = [
        *_fit(block, stated, _reach(block, votes[1]), imported, goal_mass),
        *(np.log1p(3 * vote) for vote in votes),
        np.log1p(3 * _votes(nearby.block, 1 / age, ids)),
        np.log1p(imported.uses(ids)),
        np.log1p(nearby.uses(ids)),
        np.concatenate([np.zeros(len(far)), np.ones(len(near))]),
        np.concatenate([np.zeros(len(far)), 1 / np.sqrt(age[near])]),
        block.rows["simp"],
        np.full(len(ids), similarity.max(initial=0)),
    ]
    return Candidates(block.names, np.column_stack(columns).astype(np.float32))


def _votes(voters: Block, strength: Array, ids: Array) -> Array:
    """Each proof votes for its premises; a long proof says less about each."""
    voted, places = np.unique(voters.premises, return_inverse=True)
    shares = (strength / np.maximum(voters.rows["premises"], 1) ** 0.3)[voters.owners("premises")]
    return look_up(voted, np.bincount(places, shares, len(voted)), ids)


def _reach(block: Block, votes: Array) -> Array:
    """The features that the likeliest premises would bring into the goal."""
    return np.unique(block.take(best(votes, 8)).features["hash"])


def _fit(block: Block, goal: Array, reach: Array, imported: Corpus, goal_mass: float) -> list[Array]:
    """How much of each part of a theorem occurs in the goal, and how much does not."""
    stated = block.features["roles"] & STATED > 0
    hashes, roles, owners = (
        block.features["hash"][stated],
        block.features["roles"][stated],
        block.owners("features")[stated],
    )
    weights = imported.weights(hashes)
    in_goal = look_up(goal["hash"], goal["roles"], hashes)
    shared, reachable = in_goal > 0, (in_goal > 0) | np.isin(hashes, reach)

    def weigh(chosen: Array) -> Array:
        return np.bincount(owners, weights * chosen, len(block.rows))

    columns = [weigh(shared) / goal_mass, weigh((roles & LEFT > 0) & (in_goal & LEFT > 0)) / goal_mass]
    for role, found in (
        (STATED, shared),
        (LEFT, shared),
        (RIGHT, shared),
        (HYPOTHESIS, shared),
        (LEFT, in_goal & (LEFT | RIGHT) > 0),
        (STATED, reachable),
        (LEFT, reachable),
    ):
        whole, matched = weigh(roles & role > 0), weigh((roles & role > 0) & found)
        columns += [matched / (whole + 1e-3), np.log1p(matched) / 2, np.log1p(np.maximum(whole - matched, 0)) / 2]
    return columns
