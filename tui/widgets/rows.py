"""How one line of the outline reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.text import Text

from tui.graph import Node, Route
from tui.outline import Branch
from tui.palette import BAD, BUSY, GOOD, LEMMA, MUTED, TACTIC, symbol
from tui.widgets.lines import spread
from tui.words import duration, one_line, script_line

LONGEST_GUIDE = 32
ROOMY = 80


@dataclass(eq=False, slots=True)
class Row:
    branch: Branch
    guide: str
    parent: "Row | None"


def flatten(branches: list[Branch], parent: Row | None = None, stem: str = "") -> Iterator[Row]:
    for branch in branches:
        last = branch is branches[-1]
        row = Row(branch, "" if parent is None else stem + ("└ " if last else "├ "), parent)
        yield row
        if branch.children:
            yield from flatten(branch.children, row, "" if parent is None else stem + ("  " if last else "│ "))


def describe(row: Row, now: float, width: int) -> Text:
    branch = row.branch
    guide = row.guide if len(row.guide) <= LONGEST_GUIDE else "…" + row.guide[1 - LONGEST_GUIDE :]
    left, right = Text.assemble((guide, MUTED)), Text()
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
    winner = node.winner
    if repeated:
        right.append(" ↑ above", LEMMA)
    elif node.refuted:
        left.append("  " + one_line(node.refuted.counterexample), BAD)
    elif node.done and not (winner and winner.children):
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
