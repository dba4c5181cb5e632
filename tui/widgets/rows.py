"""How one line of the outline reads."""

from collections.abc import Iterator

import msgspec
from rich.text import Text

from tui.graph import Node, Route
from tui.outline import Branch
from tui.palette import BAD, BUSY, GOOD, LEMMA, MUTED, TACTIC, symbol
from tui.widgets.lines import spread
from tui.words import duration, one_line, script_line

LONGEST_GUIDE = 32
ROOMY = 80


class Row(msgspec.Struct, eq=False, gc=False):
    branch: Branch
    parent: "Row | None"

    def lineage(self) -> Iterator["Row"]:
        """This row, then those that it hangs from."""
        row: Row | None = self
        while row:
            yield row
            row = row.parent

    @property
    def guide(self) -> str:
        guide = ""
        for row in self.lineage():
            if row.parent:
                goes_on, ends = ("│ ", "  ") if guide else ("├ ", "└ ")
                guide = (ends if row.branch is row.parent.branch.children[-1] else goes_on) + guide
        return guide if len(guide) <= LONGEST_GUIDE else "…" + guide[1 - LONGEST_GUIDE :]


def flatten(roots: list[Branch]) -> Iterator[Row]:
    waiting = [Row(root, None) for root in reversed(roots)]
    while waiting:
        yield (row := waiting.pop())
        for child in reversed(row.branch.children):
            waiting.append(Row(child, row))


def describe(row: Row, now: float, width: int) -> Text:
    branch = row.branch
    left, right = Text.assemble((row.guide, MUTED)), Text()
    folded = branch.foldable and not branch.children
    if branch.route:
        _describe_route(branch.route, left, right)
    elif branch.kind == "node" and branch.node:
        _describe_node(branch.node, branch.repeated, now, width >= ROOMY, left, right)
    else:
        heading = branch.kind in ("file", "lemmas")
        left.append(f"{'▸' if folded else '▾'} {branch.label}", "bold" if heading else MUTED)
        folded = False
    right.append(" ▸" if folded else "  ", MUTED)
    return spread(left, right, width)


def _describe_node(node: Node, repeated: bool, now: float, roomy: bool, left: Text, right: Text) -> None:
    status = node.status_at(now)
    left.append_text(symbol(status)).append(" ")
    if node.added.kind == "hole":
        left.append(node.name + "  ", "bold")
    elif node.added.kind == "lemma":
        left.append("lemma ", LEMMA).append(node.name + "  " if node.name else "", f"bold {LEMMA}")
    left.append(node.claim, MUTED if status == "dropped" else "")
    if repeated:
        right.append(" ↑ above", LEMMA)
    elif node.refuted:
        left.append("  " + one_line(node.refuted.counterexample), BAD)
    elif node.done and not node.won_by_children:
        left.append("  " + script_line(node.proof), TACTIC)
    if node.sharers > 1 and not repeated:
        right.append(f" shared×{node.sharers}", LEMMA)
    if node.proved and node.proved.origin:
        right.append(" library", LEMMA)
    if (owner := node.owner(now)) and (roomy or status == "claimed"):
        right.append(" " + one_line(owner, 14), BUSY if status == "claimed" else MUTED)
    right.append(f" {duration(node.age(now)):>5}", MUTED)


def _describe_route(route: Route, left: Text, right: Text) -> None:
    tactic = script_line(route.added.tactic)
    if route.dead:
        left.append("† ", BAD).append(tactic, f"strike {MUTED}")
        right.append(" " + one_line(f"dead: {route.killed}", 30), BAD)
        return
    unused = route.parent.status != "open" and not route.won
    left.append("◆ " if route.won else "◇ ", GOOD if route.won else MUTED if unused else TACTIC)
    left.append(tactic, MUTED if unused else TACTIC)
    if not route.won:
        right.append(f" {route.children_done}/{len(route.children)}", GOOD if route.children_done else MUTED)
