"""What the coordinator asks of a symbolic worker."""

import math
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Protocol

from swarm.plan import Node


@dataclass(frozen=True)
class Move:
    """One piece of work on a node. It acts through the board, and is cancelled when the node is no longer wanted."""

    key: Hashable  # while a move waits on a node, another with the same key is ignored
    cost: float  # each unit halves its share of the search
    run: Callable[[], Awaitable[int]]  # returns its effort, in heartbeats or their equal in time
    blocking: bool = False  # no other move on the node starts until it is over
    due: float = math.inf  # whatever its cost, it starts once this much effort has gone into the node and its cases
    counts_lemmas: bool = False  # for a root: the effort on the lemmas that it waits for counts towards `due` too


class Worker(Protocol):
    def moves(self, node: Node) -> Iterable[Move]:
        """Asked when a node is first reached, and again after `board.knowledge` rises or one of its moves ends.

        It must be quick, as the work belongs in the moves, and must not offer again what has been run.
        """
        ...
