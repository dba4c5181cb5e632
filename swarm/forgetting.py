"""Takes the least promising cases out of a plan, so that a long search stays the same size.

Holes, lemmas, their proofs and all that an agent or the user made are never forgotten.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

from swarm.board import Board
from swarm.plan import Node, Route
from swarm.script import Scripts

Promise = Callable[[Route], Literal["outline", "open", "spent"]]


def forget(board: Board, holders: Iterable[object], pinned: Iterable[Node], promise: Promise, kept: int) -> None:
    """Keep the `pinned` nodes and about `kept` more cases. Each holder's tables lose their rows about the others."""
    plan = board.plan
    nodes, routes = _worth_keeping(board, set(pinned), promise, kept)
    gone: set[object] = set()
    for node in list(plan.nodes.values()):
        for route in node.routes:
            if route not in routes:
                plan.kill(route, "the search has outgrown it")
                gone.add(route)
    for node in list(plan.nodes.values()):
        node.routes = [route for route in node.routes if route in routes]
        node.uses = [route for route in node.uses if route in routes]
        if node not in nodes:
            root = board.nodes_of(node.hole)[0]
            root.tried = dict(Counter(root.tried) + Counter(node.tried))
            node.state = "dropped"
            del plan.nodes[node.id]
            gone.add(node)
    for holder in filter(None, (board, board.shelf, board.retrieval.loaded, *holders)):
        for table in vars(holder).values():
            _sweep(table, gone)


def _worth_keeping(board: Board, pinned: set[Node], promise: Promise, kept: int) -> tuple[set[Node], set[Route]]:
    """Cheapest first, by the cost of the whole way down from a hole or a lemma."""
    pinned.update([above for node in pinned for above in board.plan.above(node)])
    searchers, scripts = set(board.run.worker_names), Scripts()
    nodes: set[Node] = set()
    routes: set[Route] = set()
    waiting: list[tuple[bool, float, int, Route]] = []

    def keep(node: Node, cost: float) -> None:
        if node in nodes:
            return
        nodes.add(node)
        for route in node.routes:
            is_needed = route.is_alive and (promise(route) == "outline" or not pinned.isdisjoint(route.subgoals))
            is_optional = not (is_needed or route is scripts.route(node) or route.by not in searchers)
            if not is_optional or (route.is_alive and promise(route) != "spent"):
                heapq.heappush(waiting, (is_optional, cost + max(route.cost, 0), route.id, route))

    for node in board.plan.nodes.values():
        if node.kind != "case" or node in pinned:
            keep(node, 0)
    most = len(nodes) + kept
    while waiting:
        is_optional, cost, _, route = heapq.heappop(waiting)
        if not is_optional or len(nodes) < most:
            routes.add(route)
            for subgoal in route.subgoals:
                keep(subgoal, cost)
    return nodes, routes


def _sweep(table: object, gone: set[object]) -> None:
    """A row is about a node if that is its key, the first part of its key, or its value."""

    def is_gone(item: object) -> bool:
        first = item[0] if isinstance(item, tuple) and item else item
        return isinstance(first, Node | Route) and first in gone

    if isinstance(table, set):
        table.difference_update([*filter(is_gone, table)])
    elif isinstance(table, dict):
        for key, value in list(table.items()):
            if is_gone(key) or is_gone(value):
                del table[key]
            elif isinstance(value, set):
                _sweep(value, gone)
