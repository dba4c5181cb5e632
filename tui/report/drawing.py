"""Lays an outline out for SVG: a box for each node, its routes hung beneath it, their children to the right."""

import textwrap
from dataclasses import dataclass, field

from tui.outline import Branch
from tui.words import ROUTE_SYMBOLS, SYMBOLS, duration, one_line, script_line

COLUMN, BOX_WIDTH, INDENT, GAP = 340, 300, 16, 8
LINE_HEIGHT, PADDING = 15, 5
CHARACTER_WIDTH = 7.25  # Of a 12-pixel monospace font.


@dataclass
class Box:
    x: int
    y: int
    width: int
    style: str
    heading: str
    lines: list[str]
    tooltip: str

    @property
    def height(self) -> int:
        return 2 * PADDING + LINE_HEIGHT * (len(self.lines) + bool(self.heading))

    @property
    def middle(self) -> int:
        return self.y + self.height // 2


@dataclass
class Drawing:
    boxes: list[Box] = field(default_factory=list)
    edges: list[tuple[str, str]] = field(default_factory=list)  # Style and path.

    @property
    def width(self) -> int:
        return max(box.x + box.width for box in self.boxes) + 2

    @property
    def height(self) -> int:
        return max(box.y + box.height for box in self.boxes) + 2


def standing(branch: Branch) -> str:
    """A node's status, or whether a route won, lives or died."""
    if branch.route:
        return "won" if branch.route.won else "dead" if branch.route.dead else "route"
    return branch.node.status if branch.node and branch.kind == "node" else "others"


def draw(root: Branch) -> Drawing:
    drawing = Drawing()
    _place(drawing, root, 2, 2)
    return drawing


def _place(drawing: Drawing, branch: Branch, x: int, y: int) -> tuple[Box, int]:
    """Place a node with all beneath it. Gives its box and the first free y."""
    box = _node_box(branch, x, y)
    drawing.boxes.append(box)
    below, right = y + box.height + GAP // 2, y
    for route in branch.children:
        pill = _route_box(route, x + INDENT, max(below, right) if route.children else below)
        style = standing(route)
        drawing.boxes.append(pill)
        drawing.edges.append((style, f"M{x + INDENT // 2} {y + box.height}V{pill.middle}H{pill.x}"))
        below = pill.y + pill.height + GAP // 2
        if route is not branch.children[0]:
            right = max(right, pill.y)
        for child in route.children:
            target, right = _place(drawing, child, x + COLUMN, right)
            bend = (x + BOX_WIDTH + target.x) // 2
            curve = f"C{bend} {pill.middle} {bend} {target.middle} {target.x} {target.middle}"
            drawing.edges.append((style, f"M{x + BOX_WIDTH} {pill.middle}{curve}"))
    return box, max(below + GAP // 2, right)


def _wrap(text: str, width: int, lines: int) -> list[str]:
    return textwrap.wrap(text, int((width - 16) / CHARACTER_WIDTH), max_lines=lines, placeholder=" …")


def _node_box(branch: Branch, x: int, y: int) -> Box:
    node = branch.node
    assert node is not None
    name = node.name if node.name and node.added.kind != "case" else node.added.kind
    facts = [f"{SYMBOLS[node.status]} {one_line(name, 24)}"]
    if branch.repeated or node.sharers > 1:
        facts.append("see above" if branch.repeated else f"shared×{node.sharers}")
    if node.proved and node.proved.origin:
        facts.append("library")
    if node.status != "open" and not branch.repeated:
        facts.append(duration(node.age(node.born)))
    lines = _wrap(node.claim, BOX_WIDTH, 3)
    if node.refuted:
        lines += _wrap(f"false at {one_line(node.refuted.counterexample)}", BOX_WIDTH, 2)
    elif node.done and node.proof and not branch.repeated and not node.won_by_children:
        lines += _wrap(f"by {script_line(node.proof)}", BOX_WIDTH, 1)
    style = f"{node.status} {node.added.kind}{' repeated' if branch.repeated else ''}"
    return Box(x, y, BOX_WIDTH, style, one_line(" · ".join(facts), 39), lines, node.added.goal)


def _route_box(branch: Branch, x: int, y: int) -> Box:
    width, style, route = BOX_WIDTH - INDENT, standing(branch), branch.route
    if route is None:
        return Box(x, y, width, style, "", [f"+ {branch.label}"], "")
    mark = ROUTE_SYMBOLS[style] + (f" {route.children_done}/{len(route.children)}" if style == "route" else "")
    tooltip = "\n".join(filter(None, (route.added.tactic, route.killed)))
    return Box(x, y, width, style, "", _wrap(f"{mark} {script_line(route.added.tactic)}", width, 2), tooltip)
