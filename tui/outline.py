"""Chooses what to show of a graph that has hundreds of cases and dead routes.

A proved node shows its winning route. An open one shows its most promising route unfolded and the runners-up
folded. The rest wait behind one line. A node that several routes share is unfolded once.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from tui.graph import DEEPEST, Graph, Node, Route
from tui.words import count, short_path

Kind = Literal["node", "route", "other routes", "file", "lemmas", "other lemmas"]
Key = tuple[Kind, int | str, int | None]  # The kind, the id, and the route that a node is shown under.

ROUTES_SHOWN = (3, 2, 1)  # Of an open node, by depth.
OPEN_DEPTH = 4
FEW_HOLES = 4  # With more, settled holes are folded and open ones show one level.
MANY_HOLES = 16  # With more that are open, those are folded too.
LEMMAS_SHOWN = 12


class Branch(msgspec.Struct, eq=False, gc=False):
    """In no cycle, so kept from the garbage collector: each large outline would set off a full collection."""

    key: Key
    node: Node | None = None  # For a route or the line of other routes: their parent.
    route: Route | None = None
    label: str = ""
    foldable: bool = False
    repeated: bool = False
    children: tuple["Branch", ...] = ()

    @property
    def kind(self) -> Kind:
        return self.key[0]

    def walk(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class View:
    """The reader's choices."""

    file: str | None = None
    everything: bool = False
    unfold_holes: bool = False
    unfolded: dict[Key, bool] = field(default_factory=dict)
    pinned: set[Node | Route] = field(default_factory=set)  # Kept in sight while the ranking changes.


def outline(graph: Graph, view: View) -> list[Branch]:
    outliner = Outliner(graph, view)
    for _ in outliner.steps():
        pass
    return outliner.roots


def path_to(node: Node) -> list[Node | Route]:
    """One way down to a node from a hole or a free lemma, by winning and living routes where there is a choice."""
    path: list[Node | Route] = [node]
    while node.added.kind != "hole" and (ways := [route for route in node.used_by if route.parent not in path]):
        route = min(ways, key=lambda route: (not route.won, route.dead))
        node = route.parent
        path += [route, node]
    return path[::-1]


class Outliner:
    """Builds `roots` a node at a time, so that a screen can answer keys in between."""

    def __init__(self, graph: Graph, view: View) -> None:
        self.view = view
        self.holes = [node for node in graph.holes if view.file in (None, node.added.file)]
        self.lemmas = [node for node in graph.lemmas if view.file in (None, node.added.file)]
        self.roots: list[Branch] = []
        self.shown: set[Node] = set()
        self._buds: list[tuple[Branch, Node, int]] = []  # Placed, with their depths, but not yet grown.
        unsettled = sum(hole.status == "open" for hole in self.holes)
        self.open_depth = OPEN_DEPTH if unsettled <= FEW_HOLES or view.unfold_holes else int(unsettled <= MANY_HOLES)

    def steps(self) -> Iterator[None]:
        files: dict[str, list[Node]] = {}
        for hole in self.holes:
            files.setdefault(hole.added.file, []).append(hole)
        if len(files) > 1:
            self.roots += [self._file(path, holes) for path, holes in files.items()]
        else:
            self.roots += [self._node(hole, None, 0) for hole in self.holes]
        yield from self._grow_buds()
        self.roots += self._free_lemmas()
        yield from self._grow_buds()

    def _grow_buds(self) -> Iterator[None]:
        """From top to bottom, so that a shared node is unfolded where it first appears."""
        waiting: list[tuple[Branch, Node, int]] = []
        while self._buds or waiting:
            waiting += reversed(self._buds)
            self._buds.clear()
            self._grow(*waiting.pop())
            yield

    def _unfolded(self, branch: Branch, by_default: bool) -> bool:
        branch.foldable = True
        return self.view.unfolded.get(branch.key, by_default or self.view.everything)

    def _file(self, path: str, holes: list[Node]) -> Branch:
        label = f"{short_path(path)}  {sum(hole.done for hole in holes)}/{len(holes)} proved"
        branch = Branch(("file", path, None), label=label)
        if self._unfolded(branch, True):
            branch.children = tuple(self._node(hole, None, 0) for hole in holes)
        return branch

    def _node(self, node: Node, under: Route | None, depth: int) -> Branch:
        branch = Branch(("node", node.id, under.id if under else None), node)
        self._buds.append((branch, node, depth))
        return branch

    def _grow(self, branch: Branch, node: Node, depth: int) -> None:
        branch.repeated = node in self.shown
        self.shown.add(node)
        if not node.routes:
            return
        pinned = not self.view.pinned.isdisjoint(node.routes)
        routes = [route for route in node.ranked_routes() if route.children or not route.won]
        if not routes or depth >= DEEPEST:
            return
        if branch.repeated:
            branch.foldable = True
            unfolded = self.view.unfolded.get(branch.key, False)
        elif depth == 0 and node.added.kind == "lemma":
            unfolded = self._unfolded(branch, pinned)
        elif depth == 0 and node.ended is not None and len(self.holes) > FEW_HOLES:
            unfolded = self._unfolded(branch, pinned or self.view.unfold_holes)
        else:
            worth_it = node.won_by_children or (node.status == "open" and depth < self.open_depth)
            unfolded = self._unfolded(branch, pinned or worth_it)
        if unfolded:
            branch.children = self._routes(node, routes, depth)

    def _routes(self, node: Node, routes: list[Route], depth: int) -> tuple[Branch, ...]:
        if self.view.everything:
            return tuple(self._route(route, depth, True) for route in routes)
        if node.status == "open":
            chosen = [route for route in routes[: ROUTES_SHOWN[min(depth, len(ROUTES_SHOWN) - 1)]] if not route.dead]
        else:
            chosen = [route for route in routes if route.won]
        best = chosen[0] if chosen else None
        if node.status == "open" and len(routes) == len(chosen) + 1:
            chosen = routes  # A line that says "1 other route" would save nothing.
        others = Branch(("other routes", node.id, None), node)
        others_unfolded = self._unfolded(others, False)
        if not others_unfolded:
            chosen += [route for route in routes if route in self.view.pinned and route not in chosen]
        branches = [self._route(route, depth, route is best) for route in chosen]
        rest = [route for route in routes if route not in chosen]
        if rest and not (node.done and best and depth):  # Inside a finished proof, the losers are only clutter.
            dead = sum(route.dead for route in rest)
            others.label = count(len(rest), "dead route" if dead == len(rest) else "other route")
            others.label += f", {dead} dead" if 0 < dead < len(rest) else ""
            if others_unfolded:
                others.children = tuple(self._route(route, depth, False) for route in rest)
            branches.append(others)
        return tuple(branches)

    def _route(self, route: Route, depth: int, best: bool) -> Branch:
        branch = Branch(("route", route.id, None), route.parent, route)
        leads_to_pin = route in self.view.pinned and not self.view.pinned.isdisjoint(route.children)
        if route.children and self._unfolded(branch, best or leads_to_pin):
            branch.children = tuple(self._node(child, route, depth + 1) for child in route.children)
        return branch

    def _free_lemmas(self) -> list[Branch]:
        """The lemmas that appear nowhere above: proved ones first."""
        free = [node for node in self.lemmas if node not in self.shown]
        if not free:
            return []
        free.sort(key=lambda node: (not node.done, node.status != "open", node.status == "dropped"))
        tally = ", ".join(f"{number} {status}" for status, number in Counter(node.status for node in free).items())
        group = Branch(("lemmas", 0, None), label=f"Other lemmas  {tally}")
        if self._unfolded(group, True):
            rest = Branch(("other lemmas", 0, None))
            all_shown = self._unfolded(rest, False)
            chosen = [
                node
                for place, node in enumerate(free)
                if (place < LEMMAS_SHOWN and node.status != "dropped") or (node in self.view.pinned and not all_shown)
            ]
            group.children = tuple(self._node(node, None, 0) for node in chosen)
            if len(chosen) < len(free):
                rest.label = count(len(free) - len(chosen), "more lemma")
                if all_shown:
                    rest.children = tuple(self._node(node, None, 0) for node in free if node not in chosen)
                group.children += (rest,)
        return [group]
