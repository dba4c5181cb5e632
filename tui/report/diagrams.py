"""The graph as DOT or Mermaid. A shared node is one vertex with several arrows into it."""

import textwrap
from dataclasses import dataclass

from lemma_store.journal import Journal
from tui.feed import Feed
from tui.outline import Branch, View, outline
from tui.report.drawing import standing
from tui.words import ROUTE_SYMBOLS, SYMBOLS, one_line, script_line

COLOURS = {
    "open": "#eeeeee",
    "proved": "#c9ecc9",
    "conditional": "#c6ebee",
    "refuted": "#f8cdcd",
    "dropped": "#ffffff",
    "won": "#e6f6e6",
    "route": "#dbeafe",
    "dead": "#fdeaea",
    "others": "#ffffff",
}
LABEL_WIDTH, LABEL_LINES = 44, 4


@dataclass(frozen=True)
class Vertex:
    name: str
    lines: tuple[str, ...]
    standing: str
    is_node: bool

    @property
    def faint(self) -> bool:
        return self.standing in ("dead", "others")


def dot(journal: Journal, everything: bool = False) -> str:
    vertices, arrows = _sketch(journal, everything)
    lines = ["digraph swarm {", "  rankdir=LR;", '  node [shape=box, fontname="monospace", fontsize=10];']
    for vertex in vertices:
        escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in vertex.lines)
        label = "".join(line + "\\l" for line in escaped)
        style = "filled" + ("" if vertex.is_node else ",rounded") + (",dashed" if vertex.faint else "")
        lines.append(f'  {vertex.name} [label="{label}", style="{style}", fillcolor="{COLOURS[vertex.standing]}"];')
    lines += [f"  {tail.name} -> {head.name}{' [style=dashed]' if head.faint else ''};" for tail, head in arrows]
    return "\n".join([*lines, "}", ""])


def mermaid(journal: Journal, everything: bool = False) -> str:
    vertices, arrows = _sketch(journal, everything)
    lines = ["flowchart LR"]
    for vertex in vertices:
        label = _mermaid_text(" ".join(vertex.lines))  # Mermaid wraps lines itself.
        shape = f'["{label}"]' if vertex.is_node else f'(["{label}"])'
        lines.append(f"  {vertex.name}{shape}:::{vertex.standing}")
    lines += [f"  {tail.name} {'-.->' if head.faint else '-->'} {head.name}" for tail, head in arrows]
    lines += [f"  classDef {name} fill:{colour},color:#111,stroke:#888" for name, colour in COLOURS.items()]
    return "\n".join([*lines, ""])


def _mermaid_text(line: str) -> str:
    """Mermaid reads HTML, Markdown, maths and directives in a label, but not in entity codes."""
    return "".join(c if c.isalnum() or c in " .,=+()" or not c.isascii() else f"#{ord(c)};" for c in line)


def _sketch(journal: Journal, everything: bool) -> tuple[list[Vertex], list[tuple[Vertex, Vertex]]]:
    feed = Feed(journal)
    feed.catch_up()
    roots = outline(feed.state.graph, View(everything=everything, unfold_holes=True))
    vertices: dict[Vertex, None] = {}
    arrows: dict[tuple[Vertex, Vertex], None] = {}
    for branch in (branch for root in roots for branch in root.walk() if branch.node):
        vertex = _vertex(branch)
        vertices[vertex] = None
        arrows |= {(vertex, _vertex(child)): None for child in branch.children}
    return list(vertices), list(arrows)


def _vertex(branch: Branch) -> Vertex:
    node, style = branch.node, standing(branch)
    assert node is not None
    if branch.route:
        name, text = f"r{branch.route.id}", f"{ROUTE_SYMBOLS[style]} {script_line(branch.route.added.tactic)}"
    elif branch.kind == "node":
        name, text = f"n{node.id}", f"{SYMBOLS[node.status]} {node.title}"
    else:
        name, text = f"m{node.id}", branch.label
    lines = textwrap.wrap(one_line(text), LABEL_WIDTH, max_lines=LABEL_LINES, placeholder=" …")
    return Vertex(name, tuple(lines), style, branch.kind == "node")
