"""Lays a prompt and every action on its menu out as one row of tokens, so that one pass scores them all.

The actions form a tree. Only its forks, and the tokens on the way to them, need the model: the rest is forced.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Tree:
    tokens: Tokens  # the prompt, then the branches
    parents: Tokens  # the place of the token before each, or -1
    edges: tuple[tuple[int, int], ...]  # a place, and a token that may come after it
    paths: tuple[Tokens, ...]  # each action's edges

    @classmethod
    def of(cls, prompt: Sequence[int], actions: Sequence[Sequence[int]]) -> "Tree":
        """No action may be the start of another."""
        followers: defaultdict[Tokens, set[int]] = defaultdict(set)
        for action in actions:
            for depth, token in enumerate(action):
                followers[tuple(action[:depth])].add(token)
        forks = [start for start, tokens in followers.items() if len(tokens) > 1]
        tokens, parents = list(prompt), list(range(-1, len(prompt) - 1))
        places: dict[Tokens, int] = {(): len(prompt) - 1}
        for start in sorted({fork[: depth + 1] for fork in forks for depth in range(len(fork))}):
            places[start] = len(tokens)
            tokens.append(start[-1])
            parents.append(places[start[:-1]])
        edges: dict[tuple[int, int], int] = {}
        paths = [
            tuple(
                edges.setdefault((places[start], token), len(edges))
                for depth, token in enumerate(action)
                if (start := tuple(action[:depth])) in places
            )
            for action in actions
        ]
        return cls(tuple(tokens), tuple(parents), tuple(edges), tuple(paths))
